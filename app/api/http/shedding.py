"""Refuses API requests that a node has no room for, so that overload costs bounded memory."""

import asyncio
from collections.abc import Callable
from typing import Any, NamedTuple

from litestar.enums import RequestEncodingType
from litestar.types import ASGIApp, Receive, Scope, Send

from app.api.http.call import PUBLIC
from app.api.http.slow_readers import SlowReaders
from domain.errors import Invalid, TooLarge, Unavailable

_SMALL_BODY_BYTES = 16 << 10
"""A body up to this size is not metered: the limit on requests bounds them all."""
_PUBLIC_BODY_BYTES = 64 << 10
"""So that only those who have signed in can take the room for bodies."""


class Capacity(NamedTuple):
    requests: int = 10_000
    """In flight, not counting open streams."""
    body_bytes: int = 1 << 30
    """Of memory. What has arrived counts until its request ends. What is only announced costs nothing."""
    reply_bytes: int = 256 << 20
    """Of large replies that clients have yet to read."""
    pause_s: float = 60
    """In sending a body, or in reading a large reply."""
    waiting_appends: int = 5000


class Shedder:
    def __init__(self, open_streams: Callable[[], int], waiting_appends: Callable[[], int], capacity: Capacity) -> None:
        self.requests = 0
        self.body_bytes = 0
        self.readers = SlowReaders(capacity.reply_bytes, capacity.pause_s)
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
                if not writes:
                    await self.readers.serve(app, scope, receive, send)
                elif _is_public(scope) or _has_large_body(scope):
                    await self._metered(app, scope, receive, send)
                else:
                    await app(scope, receive, send)
            except asyncio.CancelledError:  # by a stopping uvicorn, which would answer 500
                raise Unavailable("node.draining", "This node stopped before it could answer. Try again.") from None
            finally:
                self.requests -= 1

        return handle

    async def _metered(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        taken, received, more = 0, 0, True
        cost_of = len if _is_form(scope) else _cost_of_json

        async def receive_metered() -> Any:
            nonlocal taken, received, more
            try:
                async with asyncio.timeout(self._capacity.pause_s if more else None):
                    message: Any = await receive()
            except TimeoutError:
                raise Invalid("request.stalled", "The rest of the request's body did not arrive.") from None
            data, more = message.get("body", b""), message.get("more_body", False)
            size, received = cost_of(data), received + len(data)
            if received > _PUBLIC_BODY_BYTES and _is_public(scope):
                raise TooLarge("request.too_large", f"This route takes at most {_PUBLIC_BODY_BYTES >> 10} KiB.")
            if taken + size > self._capacity.body_bytes // 2:
                raise TooLarge("request.too_large", "The body holds too many values.")
            if self.body_bytes + size > self._capacity.body_bytes:
                raise _overloaded("data coming in")
            taken += size
            self.body_bytes += size
            return message

        try:
            await app(scope, receive_metered, send)
        finally:
            self.body_bytes -= taken


def _cost_of_json(data: bytes) -> int:
    """Roughly the memory that it takes once decoded: a character takes up to four bytes, and a value an object."""
    return 4 * len(data) + 40 * sum(map(data.count, b",[{"))


def _is_public(scope: Scope) -> bool:
    return scope["route_handler"].opt.get("rule") == PUBLIC["rule"]


def _is_form(scope: Scope) -> bool:
    """By what the route takes, since it decodes that whatever the client calls it."""
    data = scope["route_handler"].parsed_fn_signature.parameters.get("data")
    return getattr(data and data.kwarg_definition, "media_type", None) == RequestEncodingType.MULTI_PART


def _has_large_body(scope: Scope) -> bool:
    for name, value in scope["headers"]:
        if name == b"transfer-encoding" or (name == b"content-length" and int(value) > _SMALL_BODY_BYTES):
            return True
    return False


def _overloaded(what: str) -> Unavailable:
    return Unavailable("server.overloaded", f"The server has more {what} than it has room for. Try again shortly.")
