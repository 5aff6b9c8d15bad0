"""Checks the whole log: its numbering, each stream's chain, and that keys and blobs are where it says."""

from collections.abc import AsyncIterator
from uuid import UUID

from msgspec import DecodeError

from app.content.blobs import Blobs
from app.log.chain import link
from app.log.mapper import KEYLESS, LAYOUTS
from domain.events import StreamErased
from projections.tables import Connection

_TOPICS_WITH_BLOBS = {topic for topic, layout in LAYOUTS.items() if "blob" in layout.clear}

_GAPS = """
select previous + 1, notification_id - 1
from (select notification_id, lag(notification_id, 1, 0::bigint) over (order by notification_id) as previous
      from events) as numbered
where notification_id <> previous + 1
"""
_EVENTS = """
select notification_id, originator_id, originator_version, topic, state, hash, wrapped is not null
from events left join stream_keys using (originator_id) order by originator_id, originator_version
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
    def __init__(self, connection: Connection, blobs: Blobs) -> None:
        self.events = 0
        self._connection = connection
        self._blobs = blobs

    async def faults(self) -> AsyncIterator[str]:
        """Reads one snapshot, in bounded memory, so servers may go on writing."""
        async with self._connection.transaction(isolation="repeatable_read", readonly=True):
            async for first, last in self._connection.cursor(_GAPS):
                yield f"The log lacks positions {first} to {last}."
            async for fault in self._chain_faults():
                yield fault
            async for stream_id, fault in self._connection.cursor(_KEYS_OUT_OF_PLACE, StreamErased.topic):
                yield f"Stream {stream_id}: {fault}."

    async def _chain_faults(self) -> AsyncIterator[str]:
        current: UUID | None = None
        last_position, last_version, last_hash = 0, 0, None
        async for row in self._connection.cursor(_EVENTS, prefetch=1000):
            position, stream_id, version, topic, state, digest, has_key = row
            if stream_id != current:
                current, last_position, last_version, last_hash = stream_id, 0, 0, None
            fault = None
            try:
                if version != last_version + 1:
                    fault = f"version {last_version + 1} is missing before it"
                elif link(last_hash, stream_id, version, topic, state) != digest:
                    fault = "it does not match its hash"
                elif position < last_position:
                    fault = "it stands before the version that it follows"
                elif has_key and topic in _TOPICS_WITH_BLOBS:
                    fault = await self._blob_fault(stream_id, version, topic, state)
            except (ValueError, DecodeError):
                fault = "it cannot be read"
            if fault:
                yield f"Stream {stream_id}, version {version} (position {position}): {fault}."
            last_position, last_version, last_hash = position, version, digest
            self.events += 1

    async def _blob_fault(self, stream_id: UUID, version: int, topic: str, state: bytes) -> str | None:
        blob = getattr(KEYLESS.read(stream_id, version, topic, state).event, "blob", None)
        if blob and not await self._blobs.is_intact(stream_id, blob):
            return f"its blob {blob} is missing or changed"
        return None
