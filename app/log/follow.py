"""Follows a thread: its frames from any place on, first from the log and then as they are committed."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from types import TracebackType
from typing import Self

from app.log.stream import Stream
from domain.events import Record
from domain.thread.drafts import Piece
from domain.thread.frames import QUEUE_POSITION, Frame, Place, frames_after
from domain.thread.state import Thread

_MAX_BACKLOG = 1000
_MAX_BACKLOG_BYTES = 4 << 20


class Follower:
    """A reader that falls behind loses its backlog and catches up from the log. No run waits for it."""

    def __init__(self, stream: Stream[Thread], place: Place, just_appended: Sequence[Record] = ()) -> None:
        """`just_appended` holds the events from `place` on. It saves reading them back."""
        self.place = place
        self._stream = stream
        self._just_appended = just_appended
        self._backlog: list[Record | Piece] = []
        self._backlog_from = stream.stored_bytes
        self._behind = True
        self._closed = False
        self._queue_position = 0
        self._news = asyncio.Event()

    def __enter__(self) -> Self:
        stream, records = self._stream, self._just_appended
        stream.listeners.add(self._hear)
        if records and records[-1].originator_version == stream.head.version:
            self._backlog, self._behind = [*records, *stream.draft], False
        self._just_appended = ()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._stream.listeners.discard(self._hear)

    def nudge(self) -> None:
        """Makes `batches` yield, even if it has nothing."""
        self._news.set()

    def close(self) -> None:
        self._closed = True
        self._news.set()

    async def batches(self) -> AsyncGenerator[list[Frame], None]:
        stream = self._stream
        if stream.stale:
            await stream.refresh()
        while not self._closed:
            self._news.clear()
            deleted = stream.state is None or stream.state.deleted
            if self._behind:
                self._behind, self._backlog = False, list(stream.draft)
                async for records in stream.log.read(stream.id, max(1, self.place.version), stream.head.version):
                    if stream.erased:
                        return
                    yield self._take(records)
                records = []  # or an idle follower would keep its last page
            if not self._behind:
                backlog, self._backlog = self._backlog, []
                yield self._take(backlog) + self._queue_news()
                if deleted:
                    return
            await self._news.wait()

    def _take(self, items: Sequence[Record | Piece]) -> list[Frame]:
        frames = list(frames_after(self.place, items))
        if frames:
            self.place = frames[-1].place
        return frames

    def _queue_news(self) -> list[Frame]:
        before, self._queue_position = self._queue_position, self._stream.queue_position
        run = self._stream.state and self._stream.state.run
        if not run or self._queue_position == before:
            return []
        return [Frame(self.place, QUEUE_POSITION, {"run_id": run.id, "position": self._queue_position})]

    def _hear(self, news: Sequence[Record | Piece]) -> None:
        if not self._backlog:
            self._backlog_from = self._stream.stored_bytes
        if len(self._backlog) > _MAX_BACKLOG or self._stream.stored_bytes - self._backlog_from > _MAX_BACKLOG_BYTES:
            self._behind, self._backlog = True, []
        elif not self._behind:
            self._backlog += news
        self._news.set()
