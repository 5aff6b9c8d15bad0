"""The streams of one kind that a node has in memory, in a cache bounded by bytes."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from cachetools import LRUCache

from app.database.connections import CONNECTION_ERRORS
from app.log.log import ERASED, Log
from app.log.stream import Stream
from app.log.writer import EVERYTHING
from domain.events import Record

S = TypeVar("S")

_EMPTY_STREAM_BYTES = 3000


class Repository(Generic[S]):
    """While anything holds a stream, everyone gets that same object, in the cache or not."""

    def __init__(self, log: Log, evolve: Callable[[S | None, Record], S | None], megabytes: int) -> None:
        self._log = log
        self._evolve = evolve
        self._known: WeakValueDictionary[str, Stream[S]] = WeakValueDictionary()
        budget = megabytes << 20
        self._recent: LRUCache[str, Stream[S]] = LRUCache(
            budget, lambda stream: min(budget, _EMPTY_STREAM_BYTES + 2 * stream.stored_bytes)
        )
        self._refreshing: set[UUID] = set()
        log.hint_listeners.append(self._hear)

    def handle(self, stream_id: UUID) -> Stream[S]:
        """The stream, unread if it is not in memory. That is enough to change it."""
        stream = self._known.get(key := stream_id.hex)
        if stream is None:
            stream = self._known[key] = Stream(self._log, stream_id, self._evolve, self._keep)
        return stream

    async def get(self, stream_id: UUID) -> Stream[S]:
        """The stream, as of the latest hint."""
        stream = self.handle(stream_id)
        if stream.stale or stream.loading:
            await stream.refresh()
        self._recent.get(stream_id.hex)  # counts as a use
        return stream

    async def fresh(self, stream_id: UUID) -> Stream[S]:
        """The stream, as of now."""
        stream = self.handle(stream_id)
        await stream.refresh()
        return stream

    def _keep(self, stream: Stream[S]) -> None:
        self._recent[stream.id.hex] = stream

    def _hear(self, hint: str) -> None:
        if hint.startswith(ERASED):
            self._recent.pop(hint := hint.removeprefix(ERASED), None)
        for stream in list(self._known.values()) if hint == EVERYTHING else [self._known.get(hint)]:
            if stream is not None:
                stream.stale = True
                if stream.listeners and stream.id not in self._refreshing:
                    self._refreshing.add(stream.id)
                    self._log.tasks.spawn(self._refresh_for_listeners(stream))

    async def _refresh_for_listeners(self, stream: Stream[S]) -> None:
        try:
            while stream.stale and stream.listeners:
                try:
                    await stream.refresh()
                except CONNECTION_ERRORS:
                    await asyncio.sleep(0.5)
        finally:
            self._refreshing.discard(stream.id)
