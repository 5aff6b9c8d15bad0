"""Keeps a projection's tables up with the log, and rebuilds them beside the live ones."""

import asyncio

from app.log.database import LOCK_SPACE, Lock, connect
from app.log.feed import Feed
from app.log.keys import Keys
from domain.errors import Unavailable
from projections.tables import Connection, Pool, Projection

_PATIENCE_S = 10


class Projector:
    """Any node may project. A batch commits only if the cursor is still where the batch began."""

    def __init__(self, url: str, pool: Pool, projection: Projection, keys: Keys | None = None) -> None:
        """Only a projection with views of content needs `keys`."""
        self._url = url
        self._pool = pool
        self._projection = projection
        self._feed = Feed(projection.unseals, keys)
        self._turn = asyncio.Lock()

    async def settled(self) -> Pool:
        """The pool to query, once the views hold all that the log held when this was called."""
        try:
            async with asyncio.timeout(_PATIENCE_S):
                await self.catch_up()
        except TimeoutError:
            raise Unavailable("views.behind", "The views are catching up with the log. Try again.") from None
        return self._pool

    async def catch_up(self) -> None:
        position, head = await self._progress()
        while position < head:
            async with self._turn:
                position, _ = await self._progress()
                if position < head:
                    position = await self._step(position)

    async def rebuild(self, *, only_if_outdated: bool = False) -> int:
        """Fills new tables, and swaps them in by renaming their schema. Returns the position reached."""
        return await self._replace(only_if_outdated=only_if_outdated, filled=True)

    async def restart_if_outdated(self) -> None:
        """Swaps in empty tables for `catch_up` to fill, so that a costly projection does not delay a node's start."""
        await self._replace(only_if_outdated=True, filled=False)

    async def _replace(self, *, only_if_outdated: bool, filled: bool) -> int:
        name, layout = self._projection.name, self._projection.layout
        connection = await connect(self._url, search_path=f"{name}_next, public")
        try:
            if only_if_outdated and (position := await self._position_if_current(connection)) is not None:
                return position
            await connection.execute("select pg_advisory_lock($1, $2)", LOCK_SPACE, Lock.REBUILD)
            if only_if_outdated and (position := await self._position_if_current(connection)) is not None:
                return position  # another node rebuilt while we waited
            await connection.execute(
                f"drop schema if exists {name}_next, {name}_old cascade; create schema {name}_next;"
                + self._projection.ddl
            )
            position = await self._fill(connection, 0) if filled else 0
            if position:  # or the first queries would be planned for empty tables
                await connection.execute(f"analyze {', '.join(table.name for table in self._projection.tables)}")
            async with connection.transaction():
                await connection.execute("select from projectors where name = $1 for update", name)
                position = await self._fill(connection, position) if filled else 0
                await connection.execute(
                    f"""create schema if not exists {name};
                    alter schema {name} rename to {name}_old; alter schema {name}_next rename to {name}"""
                )
                await connection.execute(
                    """insert into projectors values ($1, $2, $3)
                    on conflict (name) do update set position = $2, layout = $3""",
                    *(name, position, layout),
                )
            await connection.execute(f"drop schema {name}_old cascade")
            return position
        finally:
            await connection.close()

    async def _position_if_current(self, connection: Connection) -> int | None:
        sql = "select position from projectors where name = $1 and layout = $2"
        position: int | None = await connection.fetchval(sql, self._projection.name, self._projection.layout)
        return position

    async def _fill(self, connection: Connection, position: int) -> int:
        while True:
            batch = await self._feed.after(connection, position)
            await self._projection.apply(connection, batch.entries)
            position = batch.end
            if not batch.full:
                return position

    async def _progress(self) -> tuple[int, int]:
        row = await self._pool.fetchrow(
            "select position, (select coalesce(max(notification_id), 0) from events) from projectors where name = $1",
            self._projection.name,
        )
        assert row is not None, "a node rebuilds a missing projection when it starts"
        return row[0], row[1]

    async def _step(self, position: int) -> int:
        async with self._pool.acquire() as connection:
            batch = await self._feed.after(connection, position)
            async with connection.transaction():
                # Rows and cursor are lost together or not at all, so this commit need not wait for the disk.
                ours = await connection.fetchval(
                    """update projectors set position = $4 where name = $1 and layout = $2 and position = $3
                    returning set_config('synchronous_commit', 'off', true),
                        set_config('search_path', name || ', public', true)""",
                    *(self._projection.name, self._projection.layout, position, batch.end),
                )
                if ours:
                    await self._projection.apply(connection, batch.entries)
                    return batch.end
        await asyncio.sleep(0.005)  # another node is projecting
        return position
