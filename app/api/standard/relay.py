"""Brings a run's frames to the request that waits for them, and sends their translation as server-sent events."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Iterable
from typing import Any

from litestar import Response
from litestar.response.base import ASGIResponse
from litestar.types import Receive, Send
from msgspec import json

from app.api.http.call import Call
from app.api.http.sse import HEADERS, close_when_client_leaves
from app.api.http.streamed import Streamed
from app.database.connections import CONNECTION_ERRORS
from app.log.follow import Follower
from app.log.stream import Stream
from domain.errors import Refusal
from domain.standard.outcome import Outcome
from domain.thread.frames import Frame
from domain.thread.state import Thread

MAX_BODY_BYTES = 32 << 20
"""These clients send every picture of a conversation with each message."""


async def relayed(
    call: Call, stream: Stream[Thread], follower: Follower, outcome: Outcome, *, started_it: bool
) -> AsyncGenerator[list[Frame], None]:
    """Batches of frames, until the reader has brought `outcome` to its end.

    Hanging up is these clients' only way to stop a run, so it does, unless the request was a replay.
    """
    left = asyncio.create_task(close_when_client_leaves(follower, call.receive))
    try:
        with call.streams.holding(call.user.id, follower, call.check_access):
            async with contextlib.aclosing(follower.batches()) as batches:
                async for frames in batches:
                    yield frames
                    if outcome.over or (outcome.exit_reason and not frames):  # no recovery followed
                        return
        if started_it and left.done() and stream.state and stream.state.run:
            await call.node.chat.stop(stream, call.user.id)
    except (Refusal, *CONNECTION_ERRORS):
        return  # the outcome says that the reply was cut off
    finally:
        left.cancel()


def encoded(events: Iterable[object]) -> bytes:
    """No events make a comment, which keeps the connection alive."""
    return b"".join([b"data: %b\n\n" % json.encode(event) for event in events]) or b":\n\n"


def event_stream(blocks: AsyncGenerator[bytes, None]) -> Response[Any]:
    return Streamed(_EventStream(blocks))


class _EventStream(ASGIResponse):
    """Unlike Litestar's stream, it leaves noticing that the client is gone to its source."""

    __slots__ = ("_blocks",)
    _should_set_content_length = False

    def __init__(self, blocks: AsyncGenerator[bytes, None]) -> None:
        super().__init__(media_type="text/event-stream", headers=HEADERS, status_code=200)
        self._blocks = blocks

    async def send_body(self, send: Send, receive: Receive) -> None:
        async with contextlib.aclosing(self._blocks) as blocks:
            async for block in blocks:
                await send({"type": "http.response.body", "body": block, "more_body": True})
        await send({"type": "http.response.body", "body": b"", "more_body": False})
