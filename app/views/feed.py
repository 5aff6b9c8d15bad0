"""The log in batches of bounded size, for whatever writes a projection's tables."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

import asyncpg

from app.log.mapper import KEYLESS
from app.log.pages import PAGE, PAGE_BYTES, end_of, page_sql
from app.log.queries import position_after
from domain.events import Event, Record
from domain.topics import EVENT_TYPES
from projections.projection import Projection, Views
from projections.tables import Connection

_COLUMNS = "originator_id, originator_version, topic, state"


class Writer(Protocol):
    @property
    def projection(self) -> Projection: ...

    @property
    def wanted(self) -> Iterable[type[Event]]: ...

    async def apply(self, connection: Connection, events: list[asyncpg.Record]) -> None:
        """Each has a position, a stream, a version, a topic, a state and `bytes`."""


class ClearWriter(NamedTuple):
    """Gives views the clear parts of events."""

    projection: Views

    @property
    def wanted(self) -> Iterable[type[Event]]:
        return (kind for view in self.projection.views for kind in view.EVENTS)

    async def apply(self, connection: Connection, events: list[asyncpg.Record]) -> None:
        await self.projection.apply(connection, _records(events))


class Feed:
    def __init__(self, writer: Writer, pages: int = 1) -> None:
        """A superseded kind of event is read as another, so it may be wanted too. One that we do not know must fail."""
        wanted = tuple(writer.wanted)
        self._unwanted = [k.topic for k in EVENT_TYPES if not issubclass(k, wanted) and k.upcast is Event.upcast]
        self._events, self._bytes = pages * PAGE, pages * PAGE_BYTES
        self._sql = page_sql("notification_id", _COLUMNS, "topic <> all($3)", self._bytes)

    async def after(self, connection: Connection, position: int, head: int) -> tuple[list[asyncpg.Record], int]:
        """The next batch, and the position at which it ends. The log must already reach to `head`."""
        end = min(head, position + self._events)
        events = await connection.fetch(self._sql, position, end, self._unwanted)
        if not events and end < head:
            end = min(head, (await position_after(connection, end) or head + 1) - 1)
        return events, end_of(events, end, self._bytes)


async def fill(connection: Connection, writer: Writer, position: int, head: int) -> None:
    """Applies a stretch of the log in large batches, which are cheaper."""
    feed = Feed(writer, pages=8)
    while position < head:
        events, position = await feed.after(connection, position, head)
        await writer.apply(connection, events)


def _records(events: list[asyncpg.Record]) -> Iterator[tuple[int, Record]]:
    for position, stream_id, version, topic, state, _ in events:
        yield position, KEYLESS.read(stream_id, version, topic, state)
