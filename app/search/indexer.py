"""Puts the text of threads into the search index, and takes it out at an erasure."""

from collections.abc import Iterable
from uuid import UUID

import asyncpg

from app.log.keys import Keys
from app.log.mapper import KEYLESS, EventMapper
from app.search.index import SEGMENT_POSTINGS, Index
from domain.events import StreamErased
from domain.search.postings import SPAN, NewPassages
from domain.thread.events import ThreadCreated
from domain.thread.searchable import WITH_TEXT
from projections import SEARCH, passages
from projections.projection import Rows
from projections.tables import Connection

_STREAMS = """
select originator_id, topic, state, wrapped from events join stream_keys using (originator_id)
where originator_id = any($1) and originator_version = 1
"""


class Indexer:
    projection = SEARCH
    wanted = (*WITH_TEXT, StreamErased)

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._index = Index(keys)

    async def apply(self, connection: Connection, events: list[asyncpg.Record]) -> None:
        threads = await self._open(connection, {event[1] for event in events})
        rows, new, erased = Rows(connection), NewPassages(), []
        for position, stream_id, version, topic, state, _ in events:
            owner_id, mapper = threads.get(stream_id, (None, KEYLESS))
            record = mapper.read(stream_id, version, topic, state)
            if isinstance(record.event, StreamErased):
                erased.append(stream_id)
            if not owner_id:
                continue
            for number, text, row in passages.of_event(record, position):
                if new.terms.at_most >= SEGMENT_POSTINGS or (new.numbers and number - new.numbers[0] >= SPAN):
                    await self._index.add(connection, new)
                    new = NewPassages()
                new.add(number, owner_id, text)
                rows.add(*row)
                if rows.need_pause():
                    await rows.pause()
        await rows.write()
        if new.numbers:
            await self._index.add(connection, new)
        if erased and (numbers := await passages.remove(connection, erased)):
            await self._index.remove(connection, numbers)

    async def _open(self, connection: Connection, stream_ids: Iterable[UUID]) -> dict[UUID, tuple[UUID, EventMapper]]:
        """The owner and the mapper of each that is a thread, and is not erased."""
        return {
            stream_id: (first.owner_id, EventMapper(self._keys.master.unwrap(stream_id, wrapped)))
            for stream_id, topic, state, wrapped in await connection.fetch(_STREAMS, stream_ids)
            if isinstance(first := KEYLESS.read(stream_id, 1, topic, state).event, ThreadCreated)
        }
