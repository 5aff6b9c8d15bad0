"""The log in batches of bounded size, for a projector."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

import asyncpg

from app.log.keys import Keys
from app.log.log import PAGE, PAGE_BYTES, is_full
from app.log.mapper import KEYLESS, LAYOUTS, EventMapper
from domain.events import Event
from domain.search.term_hashes import TermHasher
from domain.topics import EVENT_TYPES
from projections.tables import Connection, ContentView, Context, Entry, Projection, View

_EVENTS = """
select * from (
    select notification_id, originator_id, originator_version, topic, state,
        sum(octet_length(state)) over (order by notification_id) as bytes
    from events where notification_id > $1 order by notification_id limit $2
) as page where bytes - octet_length(state) < $3 order by notification_id
"""
_STREAMS = """
select originator_id, topic, state, wrapped from events left join stream_keys using (originator_id)
where originator_id = any($1) and originator_version = 1
"""


class Batch(NamedTuple):
    entries: Iterable[Entry]
    """Each is unsealed only when its turn comes."""
    end: int
    full: bool


class Feed:
    def __init__(self, projection: Projection, keys: Keys | None) -> None:
        self._clear_topics = _topics_of(projection.views)
        self._unsealed_topics = _topics_of(projection.content_views)
        self._keys = keys
        self._hasher = TermHasher(keys.digest) if keys else None

    async def after(self, connection: Connection, position: int) -> Batch:
        rows = await connection.fetch(_EVENTS, position, PAGE, PAGE_BYTES)
        if not rows:
            return Batch((), position, full=False)
        wanted = {row[1] for row in rows if row[3] in self._unsealed_topics}
        streams = {row[0]: row for row in await connection.fetch(_STREAMS, wanted)} if wanted else {}
        return Batch(self._entries(rows, streams), rows[-1][0], is_full(rows))

    def _entries(self, rows: Sequence[asyncpg.Record], streams: dict[UUID, asyncpg.Record]) -> Iterator[Entry]:
        opened: dict[UUID, tuple[EventMapper, Context]] = {}
        for position, stream_id, version, topic, state, _ in rows:
            if topic in self._unsealed_topics:
                if stream_id not in opened:
                    opened[stream_id] = self._open(*streams[stream_id])
                mapper, context = opened[stream_id]
                yield Entry(position, mapper.read(stream_id, version, topic, state), context)
            elif topic in self._clear_topics or topic not in LAYOUTS:  # one that we do not know must fail
                yield Entry(position, KEYLESS.read(stream_id, version, topic, state))

    def _open(self, stream_id: UUID, topic: str, state: bytes, wrapped: bytes | None) -> tuple[EventMapper, Context]:
        assert self._keys and self._hasher, "a projection that unseals is given the keys"
        mapper = EventMapper(self._keys.master.unwrap(stream_id, wrapped)) if wrapped else KEYLESS
        return mapper, Context(KEYLESS.read(stream_id, 1, topic, state).event, self._hasher)


def _topics_of(views: Sequence[View | ContentView]) -> set[str]:
    """A superseded version is read as another kind, so it may be wanted too."""
    return {
        kind.topic
        for view in views
        for kind in EVENT_TYPES
        if issubclass(kind, view.EVENTS) or kind.upcast is not Event.upcast
    }
