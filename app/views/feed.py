"""The log in batches of bounded size, for whatever writes a projection's tables."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

import asyncpg

from app.log.mapper import KEYLESS
from app.log.pages import PAGE, is_full, page_sql
from domain.events import Event, Record
from domain.topics import EVENT_TYPES
from projections.projection import Projection, Views
from projections.tables import Connection

_COLUMNS = "notification_id, originator_id, originator_version, topic, state"
_WANTED = "notification_id > $1 and notification_id <= $2 and topic <> all($3)"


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
        self._pages = pages
        self._sql = page_sql(_COLUMNS, _WANTED, "notification_id", pages)

    async def after(self, connection: Connection, position: int, head: int) -> tuple[list[asyncpg.Record], int]:
        """The next batch, and the position at which it ends. The log must already reach to `head`."""
        end = min(head, position + self._pages * PAGE)
        events = await connection.fetch(self._sql, position, end, self._unwanted)
        return events, events[-1][0] if events and is_full(len(events), events[-1]["bytes"], self._pages) else end


async def fill(connection: Connection, writer: Writer, position: int, head: int) -> None:
    """Applies a stretch of the log in large batches, which are cheaper."""
    feed = Feed(writer, pages=8)
    while position < head:
        events, position = await feed.after(connection, position, head)
        await writer.apply(connection, events)


def _records(events: list[asyncpg.Record]) -> Iterator[tuple[int, Record]]:
    for position, stream_id, version, topic, state, _ in events:
        yield position, KEYLESS.read(stream_id, version, topic, state)
