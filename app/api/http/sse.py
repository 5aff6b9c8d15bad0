"""Sends a follower's frames as server-sent events."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from typing import Any
from uuid import UUID

from litestar import Response
from litestar.response.base import ASGIResponse
from litestar.types import Receive, Send
from msgspec import json

from app.database.connections import CONNECTION_ERRORS
from app.log.follow import Follower
from domain.errors import RateLimited, Refusal, Unavailable
from domain.thread.frames import QUEUE_POSITION, Frame

CheckAccess = Callable[[], Awaitable[object]]

KEEP_ALIVE_S = 10
MAX_STREAMS = 20_000
HEADERS = {"x-accel-buffering": "no"}  # or nginx would hold the frames back


class OpenStreams:
    """One clock serves all of a node's streams, so an idle one costs no timer."""

    def __init__(self) -> None:
        self.followers: dict[Follower, CheckAccess] = {}
        self._by_user: Counter[UUID] = Counter()

    def check_room(self, user_id: UUID, max_per_user: int) -> None:
        """Ask before starting a run, so that a refusal has no effect."""
        if self._by_user[user_id] >= max_per_user:
            raise RateLimited("stream.too_many", f"You can have {max_per_user} streams open. Close one.", KEEP_ALIVE_S)
        if len(self.followers) >= MAX_STREAMS:
            raise Unavailable("server.overloaded", "The server has no room for another stream. Try again shortly.")

    @contextlib.contextmanager
    def holding(self, user_id: UUID, follower: Follower, check_access: CheckAccess) -> Iterator[None]:
        self.followers[follower] = check_access
        self._by_user[user_id] += 1
        try:
            with follower:
                yield
        finally:
            del self.followers[follower]
            self._by_user[user_id] -= 1

    async def keep_alive(self) -> None:
        for count, follower in enumerate(list(self.followers), 1):
            follower.nudge()
            if count % 100 == 0:
                await asyncio.sleep(0.01)

    async def close_refused(self) -> None:
        """Ends the streams whose readers have lost their access."""
        for count, (follower, check_access) in enumerate(list(self.followers.items()), 1):
            try:
                await check_access()
            except (Refusal, *CONNECTION_ERRORS):
                follower.close()
            if count % 100 == 0:
                await asyncio.sleep(0)

    def close(self) -> None:
        for follower in self.followers:
            follower.close()


class FrameStream(ASGIResponse):
    """Closes after the end of `until_run`, if that is given, and when `check_access` refuses."""

    __slots__ = ("_check_access", "_follower", "_streams", "_until_run", "_user_id")
    _should_set_content_length = False

    def __init__(
        self,
        streams: OpenStreams,
        user_id: UUID,
        follower: Follower,
        check_access: CheckAccess,
        until_run: UUID | None = None,
    ) -> None:
        super().__init__(media_type="text/event-stream", headers=HEADERS, status_code=200)
        self._streams = streams
        self._user_id = user_id
        self._follower = follower
        self._check_access = check_access
        self._until_run = until_run

    async def send_body(self, send: Send, receive: Receive) -> None:
        watch = asyncio.create_task(self._close_when_client_leaves(receive))
        held = self._streams.holding(self._user_id, self._follower, self._check_access)
        last = b""
        try:
            with held, contextlib.suppress(Refusal, *CONNECTION_ERRORS):  # the client resumes
                last = await self._send_frames(send)
        finally:
            watch.cancel()
        await send({"type": "http.response.body", "body": last, "more_body": False})

    async def _send_frames(self, send: Send) -> bytes:
        """Returns the last frames, which go out with the end of the body."""
        async with contextlib.aclosing(self._follower.batches()) as batches:
            async for frames in batches:
                for count, frame in enumerate(frames, 1):
                    if frame.event == "run_ended" and frame.data["run_id"] == self._until_run:
                        return _encode(frames[:count])
                await send({"type": "http.response.body", "body": _encode(frames) or b":\n\n", "more_body": True})
        return b""

    async def _close_when_client_leaves(self, receive: Receive) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self._follower.close()


class Streamed(Response[Any]):
    """Lets a handler return a stream where it declares a typed response."""

    __slots__ = ("_stream",)

    def __init__(self, stream: ASGIResponse) -> None:
        super().__init__(None)
        self._stream = stream

    def to_asgi_response(self, *_: Any, **__: Any) -> ASGIResponse:
        return self._stream


def _encode(frames: list[Frame]) -> bytes:
    return b"".join(
        [
            b"%bevent: %b\ndata: %b\n\n"
            % (b"" if event == QUEUE_POSITION else b"id: %d.%d\n" % at, event.encode(), json.encode(data))
            for at, event, data in frames
        ]
    )
