"""Stores a reply piece by piece while it is written. Followers are shown only what is stored."""

import asyncio

from app.log.change import Change
from app.log.stream import Stream
from domain.thread.drafts import Piece, merged
from domain.thread.events import Part
from domain.thread.state import OpenCall, Thread

_INTERVAL_S = 0.05


class Draft:
    """The first piece is stored at once, and then one every 50 ms while there is text."""

    def __init__(self, stream: Stream[Thread], call: OpenCall) -> None:
        self.first_text_at: float | None = None
        self._stream = stream
        self._call = call
        self._parts: list[Part] = []
        self._stored_parts = 0
        self._closed = False
        self._due: asyncio.Handle | None = None

    def add(self, parts: list[Part]) -> None:
        self._parts += parts
        if parts and self._due is None:
            loop = asyncio.get_running_loop()
            self.first_text_at = self.first_text_at or loop.time()
            self._due = loop.call_soon(self._store_next)

    def close(self) -> tuple[Part, ...]:
        """The whole reply, for the event that replaces the draft."""
        self._closed = True
        if self._due:
            self._due.cancel()
        return merged(self._parts)

    def _store_next(self) -> None:
        if self._stored_parts == len(self._parts):
            self._due = None
        else:
            self._stream.log.tasks.spawn(self._store())

    async def _store(self) -> None:
        if self._closed:
            return
        loop = asyncio.get_running_loop()
        began, count = loop.time(), len(self._parts)
        parts = merged(self._parts[self._stored_parts : count])

        def decide(change: Change[Thread]) -> None:
            run = change.state and change.state.run
            if run and run.call == self._call:
                change.piece = Piece(self._call.id, self._call.version, change.base.draft_length, parts)

        try:
            await self._stream.change(decide)
            self._stored_parts = count
        finally:
            if not self._closed:
                self._due = loop.call_at(began + _INTERVAL_S, self._store_next)
