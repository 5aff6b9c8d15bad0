"""Sends large replies piece by piece, and drops the clients that would keep too much of them in memory."""

import asyncio
from typing import Any

from litestar.types import ASGIApp, Receive, Scope, Send

_PIECE_BYTES = 64 << 10


class SlowReaders:
    def __init__(self, max_bytes: int, pause_s: float) -> None:
        self.unread_bytes = 0
        self._max_bytes = max_bytes
        self._pause_s = pause_s
        self._sending: dict[asyncio.Timeout, int] = {}
        """Each reply's deadline with its size. The one that has waited longest for its client is first."""

    async def serve(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """A reply that is left unfinished closes its connection."""

        async def send_paced(message: Any) -> None:
            if len(message.get("body", b"")) < _PIECE_BYTES:
                await send(message)
            else:
                await self._send_in_pieces(message, send, deadline)

        try:
            async with asyncio.timeout(None) as deadline:
                await app(scope, receive, send_paced)
        except TimeoutError:
            if not deadline.expired():
                raise

    async def _send_in_pieces(self, message: Any, send: Send, deadline: asyncio.Timeout) -> None:
        body, clock = message["body"], asyncio.get_running_loop().time
        while self._sending and self.unread_bytes + len(body) > self._max_bytes:
            self._forget(next(iter(self._sending)), ends_at=clock())
        self._sending[deadline] = len(body)
        self.unread_bytes += len(body)
        try:
            for start in range(0, len(body), _PIECE_BYTES):
                if deadline in self._sending and not deadline.expired():
                    self._sending[deadline] = self._sending.pop(deadline)
                    deadline.reschedule(clock() + self._pause_s)
                more = start + _PIECE_BYTES < len(body) or message.get("more_body", False)
                await send(message | {"body": body[start : start + _PIECE_BYTES], "more_body": more})
        finally:
            self._forget(deadline, ends_at=None)

    def _forget(self, deadline: asyncio.Timeout, ends_at: float | None) -> None:
        self.unread_bytes -= self._sending.pop(deadline, 0)
        if not deadline.expired():
            deadline.reschedule(ends_at)
