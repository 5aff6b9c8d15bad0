"""Refuses API requests that a node has no room for, so that overload costs bounded memory."""

import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple

from litestar.types import ASGIApp, Receive, Scope, Send

from domain.errors import Invalid, Unavailable

_SMALL_BODY_BYTES = 16 << 10
"""A body up to this size is not metered: the limit on requests bounds them all."""


class Capacity(NamedTuple):
    requests: int = 10_000
    """In flight, not counting open streams."""
    body_bytes: int = 1 << 30
    """What has arrived counts until its request ends. What is only announced does not, as that costs nothing."""
    body_pause_s: float = 60
    waiting_appends: int = 5000


class Shedder:
    def __init__(self, open_streams: Callable[[], int], waiting_appends: Callable[[], int], capacity: Capacity) -> None:
        self.requests = 0
        self.body_bytes = 0
        self._open_streams = open_streams
        self._waiting_appends = waiting_appends
        self._capacity = capacity

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def handle(scope: Scope, receive: Receive, send: Send) -> None:
            writes = scope.get("method") != "GET"
            if self.requests - self._open_streams() >= self._capacity.requests:
                raise _overloaded("requests")
            if writes and self._waiting_appends() >= self._capacity.waiting_appends:
                raise _overloaded("changes to store")
            self.requests += 1
            try:
                if writes and _has_large_body(scope):
                    await self._metered(app, scope, receive, send)
                else:
                    await app(scope, receive, send)
            except asyncio.CancelledError:  # by a stopping uvicorn, which would answer 500
                raise Unavailable("node.draining", "This node stopped before it could answer. Try again.") from None
            finally:
                self.requests -= 1

        return handle

    async def _metered(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        taken, more = 0, True

        async def receive_metered() -> Any:
            nonlocal taken, more
            try:
                async with asyncio.timeout(self._capacity.body_pause_s if more else None):
                    message: Any = await receive()
            except TimeoutError:
                raise Invalid("request.stalled", "The rest of the request's body did not arrive.") from None
            size, more = len(message.get("body", b"")), message.get("more_body", False)
            if self.body_bytes + size > self._capacity.body_bytes:
                raise _overloaded("data coming in")
            taken += size
            self.body_bytes += size
            return message

        try:
            await app(scope, receive_metered, send)
        finally:
            self.body_bytes -= taken


def _has_large_body(scope: Scope) -> bool:
    for name, value in scope["headers"]:
        if name == b"transfer-encoding" or (name == b"content-length" and int(value) > _SMALL_BODY_BYTES):
            return True
    return False


def _overloaded(what: str) -> Unavailable:
    return Unavailable("server.overloaded", f"The server has more {what} than it has room for. Try again shortly.")
