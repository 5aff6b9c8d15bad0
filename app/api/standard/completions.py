"""OpenAI's chat completions, with agents as models."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from litestar import Response, post

from app.api.http.call import USER, Call
from app.api.http.router import Router
from app.api.standard import intake, models
from app.api.standard.continuation import continued_thread
from app.api.standard.relay import MAX_BODY_BYTES, encoded, event_stream, relayed
from app.log.follow import Follower
from app.log.stream import Stream
from app.runtime.runner import Started
from app.runtime.steps import apply
from domain.errors import Conflict, Refusal
from domain.standard.completions import ChatRequest, Completion, error_body, total_usage
from domain.standard.conversation import Conversation
from domain.thread.events import ExitReason, ModelAnswered
from domain.thread.frames import Place
from domain.thread.state import Thread
from domain.thread.upkeep import DeleteThread

_NO_RETRY = {"x-should-retry": "false"}
"""The official clients would send the request again, and the agent would repeat what it had done."""


@post("/chat/completions", status_code=200, request_max_body_size=MAX_BODY_BYTES)
async def complete_chat(request: Call, data: ChatRequest) -> Response[dict[str, Any]]:
    """Answer a conversation, in the thread that it continues or in a new one."""
    conversation = await asyncio.to_thread(data.conversation)
    request.check_room_for_stream()
    agent_id = await models.agent_named(request, data.model)
    reply = _Reply(request, data.model, *await _start(request, agent_id, conversation))
    if data.stream:
        return event_stream(reply.chunks(with_usage=bool(data.stream_options and data.stream_options.include_usage)))
    return await reply.whole()


async def _start(call: Call, agent_id: UUID | None, conversation: Conversation) -> tuple[Stream[Thread], Started]:
    if stream := await continued_thread(call, conversation):
        try:
            return stream, await intake.send(call, stream, agent_id, conversation, conversation.key)
        except Conflict as conflict:
            if conflict.code != "thread.busy":  # or else another request went on from there first
                raise
    stream = call.node.threads.handle(uuid4())
    await intake.create(call, stream, agent_id)
    try:
        await intake.import_earlier(call, stream, conversation.earlier)
        return stream, await intake.send(call, stream, agent_id, conversation, conversation.key)
    except Refusal:  # each retry would otherwise leave a thread in the caller's list
        await stream.change(partial(apply, DeleteThread(())), call.user.id)
        raise


class _Reply:
    def __init__(self, call: Call, model: str, stream: Stream[Thread], started: Started) -> None:
        assert started.run
        self._stream, self._run, self._completion = stream, started.run, Completion()
        self._outcome = self._completion.outcome
        self._head = {"id": f"chatcmpl-{started.run.id}", "created": int(time.time()), "model": model}
        self._follower = Follower(stream, Place(started.run.version), started.records)
        self._batches = relayed(call, stream, self._follower, self._outcome, started_it=bool(started.records))

    async def whole(self) -> Response[dict[str, Any]]:
        async with contextlib.aclosing(self._batches) as batches:
            async for frames in batches:
                self._completion.deltas(frames)
        if failure := self._failure():
            return Response(failure[1], status_code=failure[0], headers=_NO_RETRY)
        choice = {"index": 0, "message": self._completion.message, "finish_reason": self._completion.finish_reason}
        body = {"object": "chat.completion", "choices": [choice], "usage": await self._usage()}
        return Response(self._head | body | self._about())

    async def chunks(self, *, with_usage: bool) -> AsyncGenerator[bytes, None]:
        yield encoded([self._chunk({"role": "assistant", "content": ""})])
        async with contextlib.aclosing(self._batches) as batches:
            async for frames in batches:
                yield encoded(map(self._chunk, self._completion.deltas(frames)))
        if failure := self._failure():
            yield encoded([failure[1]])
            return
        last = [self._chunk({}, self._completion.finish_reason) | self._about()]
        if with_usage:
            last.append(self._chunk({}) | {"choices": [], "usage": await self._usage()})
        yield encoded(last) + b"data: [DONE]\n\n"

    def _chunk(self, delta: dict[str, str], finish_reason: str | None = None) -> dict[str, Any]:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return {**self._head, "object": "chat.completion.chunk", "choices": [choice]}

    def _about(self) -> dict[str, Any]:
        ids = {"thread_id": self._stream.id, "run_id": self._run.id}
        return {"lobster": ids | {"exit_reason": self._outcome.exit_reason, "pending_requests": self._outcome.requests}}

    def _failure(self) -> tuple[int, dict[str, Any]] | None:
        if not (failure := self._outcome.failure):
            return None
        status = 429 if self._outcome.exit_reason is ExitReason.LIMIT_REACHED else 502
        return status, error_body(status, failure["code"], failure["message"]) | self._about()

    async def _usage(self) -> dict[str, Any]:
        versions = self._run.version, self._follower.place.version
        pages = self._stream.log.read(self._stream.id, *versions, ModelAnswered.topic)
        events = [record.event async for page in pages for record in page]
        return total_usage(event.usage for event in events if isinstance(event, ModelAnswered))


router = Router(
    "/",
    route_handlers=[models.list_agents_as_models, models.get_agent_as_model, complete_chat],
    opt=USER,
    tags=["Standard clients"],
)
