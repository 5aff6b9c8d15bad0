"""AG-UI, with questions and approvals as interrupts."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Sequence
from uuid import UUID

from litestar import Response, post

from app.api.http.call import USER, Call
from app.api.http.router import Router
from app.api.standard import intake
from app.api.standard.models import agent_named
from app.api.standard.relay import MAX_BODY_BYTES, encoded, event_stream, relayed
from app.log.follow import Follower
from app.log.stream import Stream
from domain.errors import Conflict, Invalid, NotFound
from domain.standard.agui_events import AguiRun
from domain.standard.agui_input import ResumeEntry, RunAgentInput
from domain.thread.access import owned
from domain.thread.events import ExitReason, RequestClosed, RunStarted, Trigger
from domain.thread.frames import Place
from domain.thread.state import Thread


@post("/ag-ui/{agent:path}", status_code=200, media_type="text/event-stream", request_max_body_size=MAX_BODY_BYTES)
async def run_agent(request: Call, agent: str, data: RunAgentInput) -> Response[str]:
    """Send a message, or resume from interrupts. Sending either again replays its run."""
    request.check_room_for_stream()
    agent_id, node = await agent_named(request, agent.removeprefix("/")), request.node
    thread_id = node.log.keys.id_for("ag-ui thread", request.user.id.bytes + data.thread_id.encode())
    stream, run = await node.threads.fresh(thread_id), AguiRun(data.thread_id, data.run_id)
    has_news = data.prompt and not (stream.state and data.prompt.key in stream.state.sends)
    if has_news and any(entry.status == "resolved" for entry in data.resume or ()):
        raise Invalid("request.invalid", "A new message cancels the interrupts. Resolve them in a run of their own.")
    follower, started_it = None, False
    if data.resume and not has_news:
        follower, started_it = await _resume(request, stream, data.resume)
    if follower is None and (data.prompt or not data.resume):
        follower, started_it = await _send(request, stream, agent_id, data)

    async def blocks() -> AsyncGenerator[bytes, None]:
        yield encoded(run.opening(thread_id))
        if follower:
            source = relayed(request, stream, follower, run.outcome, started_it=started_it)
            async with contextlib.aclosing(source) as batches:
                async for frames in batches:
                    yield encoded(run.events(frames))
        else:
            run.outcome.exit_reason = ExitReason.CANCELLED
        yield encoded(run.closing())

    return event_stream(blocks())


async def _send(
    call: Call, stream: Stream[Thread], agent_id: UUID | None, data: RunAgentInput
) -> tuple[Follower, bool]:
    conversation = await asyncio.to_thread(data.conversation, stream.state)
    if stream.state is None:
        await intake.create(call, stream, agent_id)
    await intake.import_earlier(call, stream, conversation.earlier)
    assert data.prompt
    run, records = await intake.send(call, stream, agent_id, conversation, data.prompt.key)
    assert run
    return Follower(stream, Place(run.version), records), bool(records)


async def _resume(call: Call, stream: Stream[Thread], entries: Sequence[ResumeEntry]) -> tuple[Follower | None, bool]:
    """Follows the run that the last of these answers started, now or before. Requests that lapsed started none."""
    answers = {entry.interrupt_id: entry.answer() for entry in entries}
    waiting = {request.call_id for request in owned(stream.state, call.user.id).turn.open_requests}
    if waiting & answers.keys() and waiting - answers.keys():
        raise Invalid("request.invalid", "`resume` must have an entry for each open interrupt.")
    closings = await _closings(stream)
    for id in answers.keys() - waiting:
        if id not in closings:
            raise NotFound("request")
        answers[id].check_same_as(closings[id][1])
    started_it = False
    for id in waiting & answers.keys():
        try:
            started_it |= bool((await call.node.chat.resolve(stream, call.user, id, *answers[id])).run)
        except Conflict:
            if id not in (closings := await _closings(stream)):
                raise
            answers[id].check_same_as(closings[id][1])
    closings = await _closings(stream)
    version = max(closings[id][0] for id in answers)
    for following in (await stream.log.pick([(stream.id, version + 1)])).values():
        event = following.record.event
        if isinstance(event, RunStarted) and event.trigger is Trigger.PENDING_RESOLVED:
            return Follower(stream, Place(version + 1)), started_it
    return None, False


async def _closings(stream: Stream[Thread]) -> dict[UUID, tuple[int, RequestClosed]]:
    return {
        record.event.call_id: (record.originator_version, record.event)
        async for page in stream.log.read(stream.id, 1, stream.head.version, RequestClosed.topic)
        for record in page
        if isinstance(record.event, RequestClosed)
    }


router = Router("/", route_handlers=[run_agent], opt=USER, tags=["Standard clients"])
