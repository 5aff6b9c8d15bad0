"""Masks a reply and stores it piece by piece while it is written. Followers are shown only what is stored."""

import asyncio
from collections import defaultdict
from typing import Literal

from app.log.change import Change
from app.log.stream import Stream
from domain.thread.drafts import Piece, merged
from domain.thread.events import Part
from domain.thread.masking import Mask, MaskedStream
from domain.thread.state import OpenCall, Thread

_INTERVAL_S = 0.05


class Draft:
    """The first piece is stored at once, and then one every 50 ms while there is text."""

    def __init__(self, stream: Stream[Thread], call: OpenCall, mask: Mask) -> None:
        self._stream = stream
        self._call = call
        self._masks = defaultdict[Literal["reasoning", "text"], MaskedStream](mask.stream)
        self._written: list[Part] = []
        self._shown: list[Part] = []
        self._masked_until = 0
        self._stored_until = 0, 0
        """In `_written` and in `_shown`."""
        self._closed = False
        self._due: asyncio.Handle | None = None

    def add(self, parts: list[Part]) -> None:
        self._written += parts
        if parts and self._due is None:
            self._due = asyncio.get_running_loop().call_soon(self._store_next)

    def close(self) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
        """The whole reply, as it is shown and as it was written, for the event that replaces the draft."""
        self._closed = True
        if self._due:
            self._due.cancel()
        self._mask_new()
        self._shown += [Part(kind, self._masks[kind].feed("", last=True)) for kind in sorted(self._masks)]
        return merged(self._shown), merged(self._written)

    def _mask_new(self) -> None:
        for part in merged(self._written[self._masked_until :]):
            if text := self._masks[part.kind].feed(part.text):
                self._shown.append(Part(part.kind, text))
        self._masked_until = len(self._written)

    def _store_next(self) -> None:
        self._mask_new()
        if self._stored_until[1] == len(self._shown):
            self._due = None
        else:
            self._stream.log.tasks.spawn(self._store())

    async def _store(self) -> None:
        if self._closed:
            return
        loop = asyncio.get_running_loop()
        began, until = loop.time(), (self._masked_until, len(self._shown))
        written = merged(self._written[self._stored_until[0] : until[0]])
        shown = merged(self._shown[self._stored_until[1] :])

        def decide(change: Change[Thread]) -> None:
            call, run = self._call, change.state and change.state.run
            if run and run.call == call:
                original = None if written == shown else written
                change.piece = Piece(call.id, call.version, change.base.draft_length, shown, original)

        try:
            await self._stream.change(decide)
            self._stored_until = until
        finally:
            if not self._closed:
                self._due = loop.call_at(began + _INTERVAL_S, self._store_next)
