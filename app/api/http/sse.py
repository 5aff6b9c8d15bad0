"""Sends a follower's frames as server-sent events."""

import asyncio
import contextlib
from uuid import UUID

from litestar.response.base import ASGIResponse
from litestar.types import Receive, Send
from msgspec import json

from app.api.http.open_streams import CheckAccess, OpenStreams
from app.database.connections import CONNECTION_ERRORS
from app.log.follow import Follower
from domain.errors import Refusal
from domain.thread.frames import QUEUE_POSITION, Frame

HEADERS = {"x-accel-buffering": "no"}  # or nginx would hold the frames back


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
        watch = asyncio.create_task(close_when_client_leaves(self._follower, receive))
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


async def close_when_client_leaves(follower: Follower, receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    follower.close()


def _encode(frames: list[Frame]) -> bytes:
    return b"".join(
        [
            b"%bevent: %b\ndata: %b\n\n"
            % (b"" if event == QUEUE_POSITION else b"id: %d.%d\n" % at, event.encode(), json.encode(data))
            for at, event, data in frames
        ]
    )
