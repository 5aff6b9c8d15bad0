"""Keeps a projection's tables up with the log, and rebuilds them beside the live ones."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from app.database.connections import connect
from app.log.queries import head_position
from app.views import reporting
from app.views.feed import Feed, Writer, fill
from domain.errors import Unavailable
from projections.projection import schema_of
from projections.tables import Connection, Pool

TEND_EVERY_S = 30
_UNUSED_AFTER = timedelta(minutes=10)
_PATIENCE_S = 10
_IS_ABANDONED = """select pg_try_advisory_xact_lock(hashtextextended($1, 0))
where coalesce(to_regnamespace($1 || '_next'), to_regnamespace($1 || '_old')) is not null"""


class Projector:
    """Any node may project. A batch commits only if the cursor is still where the batch began.

    Each layout has its own schema and cursor, so nodes of two releases can serve side by side.
    """

    def __init__(self, url: str, pool: Pool, writer: Writer) -> None:
        projection = writer.projection
        self.name = projection.name
        self._url = url
        self._pool = pool
        self._projection = projection
        self._key = projection.name, projection.layout
        self._feed = Feed(writer)
        self._writer = writer
        self._turn = asyncio.Lock()
        self._rounds_begun = self._last_whole_round = 0

    async def settled(self) -> Pool:
        """The pool to query, once the views hold all that the log held when this was called."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_S):
                await self.catch_up()
                return self._pool
        raise _behind()

    async def catch_up(self) -> None:
        """One round serves all who asked before it began."""
        asked_in = self._rounds_begun
        await asyncio.sleep(0)  # for the others that woke at the same time
        async with self._turn:
            if self._last_whole_round <= asked_in:
                self._rounds_begun += 1
                position, head = await self.progress()
                while position < head:
                    position = await self._step(position, head) or (await self.progress())[0]
                self._last_whole_round = self._rounds_begun

    async def rebuild(self, *, only_if_outdated: bool = False) -> int:
        """Fills new tables, and swaps them in by renaming their schema. Returns the position reached."""
        return await self._replace(only_if_outdated=only_if_outdated, filled=True)

    async def restart_if_outdated(self) -> None:
        """Swaps in empty tables for `catch_up` to fill, so that a costly projection does not delay a node's start."""
        await self._replace(only_if_outdated=True, filled=False)

    async def tend(self) -> None:
        """Marks this layout as in use. Drops those that no node has marked for a while, and what a crash left."""
        if await self._mark_used(self._pool) is None:  # this node was away for so long that its tables went
            await self.rebuild(only_if_outdated=True)
        async with self._pool.acquire() as connection, connection.transaction():
            sql = "delete from projectors where name = $1 and used_at < now() - $2::interval returning name, layout"
            for unused in await connection.fetch(sql, self._projection.name, _UNUSED_AFTER):
                await reporting.publish(connection, self._projection)
                schema = schema_of(*unused)
                await connection.execute(f"drop schema if exists {schema}, {schema}_next, {schema}_old cascade")
        await self._drop_abandoned()

    async def _drop_abandoned(self) -> None:
        """A rebuild that was cut short leaves tables that no erasure reaches. One that is running has the lock."""
        schema = self._projection.schema
        async with self._pool.acquire() as connection, connection.transaction():
            if await connection.fetchval(_IS_ABANDONED, schema):
                await connection.execute(f"drop schema if exists {schema}_next cascade")
                await self._drop_replaced(connection)

    async def _replace(self, *, only_if_outdated: bool, filled: bool) -> int:
        projection, schema = self._projection, self._projection.schema
        if only_if_outdated and (position := await self._mark_used(self._pool)) is not None:
            return position
        connection = await connect(self._url, search_path=f"{schema}_next, public")
        try:
            await connection.execute("select pg_advisory_lock(hashtextextended($1, 0))", schema)
            if (position := await self._mark_used(connection)) is not None:
                if only_if_outdated:  # another node rebuilt while we waited
                    return position
                await self._drop_replaced(connection)
            await connection.execute(
                f"drop schema if exists {schema}_next cascade; create schema {schema}_next;" + projection.ddl
            )
            position = await self._fill(connection, 0) if filled else 0
            if projection.index_ddl:  # faster than keeping the indexes up row by row
                await connection.execute(projection.index_ddl)
            if position:  # or the first queries would be planned for empty tables
                await connection.execute(f"analyze {', '.join(table.name for table in projection.tables)}")
                position = await self._fill(connection, position)
            async with connection.transaction():
                await connection.execute(
                    "select from projectors where name = $1 and layout = $2 for update", *self._key
                )
                position = await self._fill(connection, position) if filled else 0
                await connection.execute(
                    f"""create schema if not exists {schema};
                    alter schema {schema} rename to {schema}_old; alter schema {schema}_next rename to {schema}"""
                )
                await connection.execute(
                    """insert into projectors (name, layout, position) values ($1, $2, $3)
                    on conflict (name, layout) do update set position = $3, used_at = now()""",
                    *(*self._key, position),
                )
            await self._drop_replaced(connection)
            return position
        finally:
            await connection.close()

    async def _drop_replaced(self, connection: Connection) -> None:
        """The reporting views are turned to the live tables first, or they would go too."""
        await reporting.publish(connection, self._projection)
        await connection.execute(f"drop schema if exists {self._projection.schema}_old cascade")

    async def _mark_used(self, database: "Connection | Pool") -> int | None:
        """Returns the cursor, or None if this layout has no tables."""
        sql = "update projectors set used_at = now() where name = $1 and layout = $2 returning position"
        position: int | None = await database.fetchval(sql, *self._key)
        return position

    async def _fill(self, connection: Connection, position: int) -> int:
        await fill(connection, self._writer, position, head := await head_position(connection))
        return head

    async def progress(self) -> tuple[int, int]:
        """The cursor, and the head of the log."""
        row = await self._pool.fetchrow(
            """select position, (select coalesce(max(notification_id), 0) from events)
            from projectors where name = $1 and layout = $2""",
            *self._key,
        )
        if row is None:  # `tend` builds them again
            raise _behind()
        return row[0], row[1]

    async def _step(self, position: int, head: int) -> int | None:
        """Returns the new cursor, or None if another node has moved it."""
        async with self._pool.acquire() as connection:
            events, end = await self._feed.after(connection, position, head)
            async with connection.transaction():
                # Rows and cursor are lost together or not at all, so this commit need not wait for the disk.
                ours = await connection.fetchval(
                    """update projectors set position = $4 where name = $1 and layout = $2 and position = $3
                    returning set_config('synchronous_commit', 'off', true), set_config('search_path', $5, true)""",
                    *(*self._key, position, end, f"{self._projection.schema}, public"),
                )
                if ours:
                    await self._writer.apply(connection, events)
                    return end
        await asyncio.sleep(0.005)
        return None


def _behind() -> Unavailable:
    return Unavailable("views.behind", "The views are catching up with the log. Try again.")
