"""The log as one node sees it: its writer, and reads that need no cache."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from functools import wraps
from typing import NamedTuple
from uuid import UUID

from app.log.keys import Keys
from app.log.mapper import KEYLESS, EventMapper
from app.log.pages import PAGE, end_of, page_sql
from app.log.queries import version_after
from app.log.writer import Writer
from app.tasks import Tasks
from domain.events import Event, Record
from projections.tables import Pool

ERASED = "erased "
_IDLE_ROUND_S = 10

_PAGE = page_sql("originator_version", "topic, state", "originator_id = $3 and topic like $4")
_READ = f"select *, (select wrapped from stream_keys where originator_id = $3) from ({_PAGE}) as page"  # noqa: S608


class Stored(NamedTuple):
    record: Record
    hash: bytes
    readable: bool
    """False once the stream is erased."""


class Log:
    def __init__(self, url: str, pool: Pool, keys: Keys, tasks: Tasks) -> None:
        self.pool = pool
        self.keys = keys
        self.writer = Writer(url, self.hear)
        self.hint_listeners: list[Callable[[str], None]] = []
        """Told what other nodes changed. A hint says only where to look: the tables are the truth."""
        self.tasks = tasks
        self._hints = 0

    async def read(self, stream_id: UUID, first: int, last: int, topic: str = "%") -> AsyncIterator[list[Record]]:
        """The events of a range of versions, in pages. `topic` is a pattern for SQL's `like`."""
        while first <= last:
            rows = await self.pool.fetch(_READ, first - 1, asked := min(last, first - 1 + PAGE), stream_id, topic)
            first = end_of(rows, asked) + 1
            if rows:
                mapper = self.mapper(stream_id, rows[0]["wrapped"])
                yield [mapper.read(stream_id, version, topic, state) for version, topic, state, _, _ in rows]
            elif asked < last:
                first = await version_after(self.pool, stream_id, asked) or last + 1

    async def pick(self, pointers: Iterable[tuple[UUID, int]]) -> dict[tuple[UUID, int], Stored]:
        """The events that rows of a view point to, by stream and version."""
        columns = list(zip(*pointers, strict=True))
        if not columns:
            return {}
        rows = await self.pool.fetch(
            """select originator_id, originator_version, topic, state, hash, wrapped
            from unnest($1::uuid[], $2::bigint[]) as wanted (originator_id, originator_version)
            join events using (originator_id, originator_version)
            left join stream_keys using (originator_id)""",
            *columns,
        )
        mappers = {id: self.mapper(id, key) for id, key in {row[0]: row["wrapped"] for row in rows}.items()}
        return {
            (id, version): Stored(mappers[id].read(id, version, topic, state), digest, wrapped is not None)
            for id, version, topic, state, digest, wrapped in rows
        }

    async def events(self, pointers: Iterable[tuple[UUID, int]]) -> list[Event]:
        """As `pick`, in the order of the pointers."""
        stored = await self.pick(wanted := list(pointers))
        return [stored[pointer].record.event for pointer in wanted]

    def mapper(self, stream_id: UUID, wrapped_key: bytes | None) -> EventMapper:
        return EventMapper(self.keys.master.unwrap(stream_id, wrapped_key)) if wrapped_key else KEYLESS

    def forget(self, stream_id: UUID) -> None:
        """Has this node's caches drop an erased stream."""
        self.hear(ERASED + stream_id.hex)

    def on_news(self, job: Callable[[], Awaitable[object]]) -> Callable[[], Awaitable[None]]:
        """For a job that follows the log. While that stands still, it is done only now and then, to be safe."""
        done_for = None

        @wraps(job)
        async def unless_idle() -> None:
            nonlocal done_for
            if (news := (self.writer.commits, self._hints, time.monotonic() // _IDLE_ROUND_S)) != done_for:
                await job()
                done_for = news

        return unless_idle

    def hear(self, hint: str) -> None:
        self._hints += 1
        for listener in self.hint_listeners:
            listener(hint)
