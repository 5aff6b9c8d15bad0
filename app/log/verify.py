"""Checks the whole log: its numbering, each stream's chain, and that keys and blobs are where it says."""

import asyncio
from collections.abc import AsyncIterator, Callable
from uuid import UUID

import asyncpg
from msgspec import DecodeError

from app.content.blobs import Blobs
from app.log.chain import link
from app.log.keys import MasterKey
from app.log.mapper import KEYLESS
from domain.events import Code, StreamErased
from projections.tables import Connection, Pool

_PAGE = 200
"""So few events usually fit in the socket's buffer."""
_GAPS = """
select previous + 1, notification_id - 1
from (select notification_id, lag(notification_id, 1, 0::bigint) over (order by notification_id) as previous
      from events) as numbered
where notification_id <> previous + 1
"""
_EVENTS = """
select notification_id, originator_id, originator_version, topic, state, hash,
    case when originator_version = 1
        then (select wrapped from stream_keys where originator_id = events.originator_id) end
from events order by originator_id, originator_version
"""
_KEYS_OUT_OF_PLACE = """
with last as (
    select distinct on (originator_id) originator_id, topic from events
    order by originator_id desc, originator_version desc
)
select originator_id, case
    when topic is null then 'it has a key but no events'
    when wrapped is null then 'its key is gone, and no erasure is on record'
    else 'it was erased, but its key is there' end
from last full join stream_keys using (originator_id)
where topic is null or (topic = $1) = (wrapped is not null)
"""


class Verifier:
    """Blobs and wrapped keys are checked only if `blobs` and `master` are given.

    `present` sees what happens after the snapshot.
    """

    def __init__(
        self,
        connection: Connection,
        blobs: Blobs | None,
        master: MasterKey | None,
        present: "Pool | None" = None,
        on_progress: Callable[[int], None] = lambda _: None,
    ) -> None:
        self.events = 0
        self._connection = connection
        self._blobs = blobs
        self._master = master
        self._present = present
        self._on_progress = on_progress
        self._last: tuple[UUID | None, int, int, bytes | None, bool] = None, 0, 0, None, False

    async def faults(self) -> AsyncIterator[str]:
        """Works in bounded memory. Call this in a snapshot, and servers may go on writing."""
        async for first, last in self._connection.cursor(_GAPS):
            yield f"The log lacks positions {first} to {last}."
        async for fault in self._chain_faults():
            yield fault
        async for stream_id, fault in self._connection.cursor(_KEYS_OUT_OF_PLACE, StreamErased.topic):
            yield f"Stream {stream_id}: {fault}."

    async def _chain_faults(self) -> AsyncIterator[str]:
        """The database reads each page while the one before is checked."""
        cursor = await self._connection.cursor(_EVENTS)
        rows = await cursor.fetch(_PAGE)
        while rows:
            following = asyncio.ensure_future(cursor.fetch(_PAGE))
            try:
                await asyncio.sleep(0)  # lets it ask
                faults = [fault async for fault in self._page_faults(rows)]
            finally:
                rows = await following
            for fault in faults:
                yield fault

    async def _page_faults(self, rows: list[asyncpg.Record]) -> AsyncIterator[str]:
        current, last_position, last_version, last_hash, has_key = self._last
        for position, stream_id, version, topic, state, digest, wrapped_key in rows:
            if stream_id != current:
                current, last_position, last_version, last_hash = stream_id, 0, 0, None
                has_key = wrapped_key is not None
                if has_key and not self._opens(stream_id, wrapped_key):
                    yield f"Stream {stream_id}: its key is damaged, and no erasure is on record."
            fault = None
            try:
                if version != last_version + 1:
                    fault = f"version {last_version + 1} is missing before it"
                elif link(last_hash, stream_id, version, topic, state) != digest:
                    fault = "it does not match its hash"
                elif position <= last_position:
                    fault = "it stands before the version that it follows"
                elif (blobs := KEYLESS.read(stream_id, version, topic, state).event.blobs()) and has_key:
                    fault = await self._blob_fault(stream_id, blobs)
            except (ValueError, KeyError, DecodeError):
                fault = "it cannot be read"
            if fault:
                yield f"Stream {stream_id}, version {version} (position {position}): {fault}."
            last_position, last_version, last_hash = position, version, digest
        self._last = current, last_position, last_version, last_hash, has_key
        self.events += len(rows)
        self._on_progress(len(rows))

    def _opens(self, stream_id: UUID, wrapped_key: bytes) -> bool:
        try:
            if self._master:
                self._master.unwrap(stream_id, wrapped_key)
        except ValueError:
            return False
        return True

    async def _blob_fault(self, stream_id: UUID, blobs: tuple[Code, ...]) -> str | None:
        for blob in blobs:
            if self._blobs and not await self._blobs.is_intact(stream_id, blob) and not await self._erased(stream_id):
                return f"its blob {blob} is missing or changed"
        return None

    async def _erased(self, stream_id: UUID) -> bool:
        """Whether the stream was erased after the snapshot was taken. Its blobs are then rightly gone."""
        sql = "select exists (select from events where originator_id = $1 and topic = $2)"
        return bool(self._present and await self._present.fetchval(sql, stream_id, StreamErased.topic))
