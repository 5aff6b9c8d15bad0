"""Sending a message, stopping the agent, and following a thread."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any
from uuid import UUID

from litestar import Response, get, post
from litestar.params import Parameter
from msgspec import Meta, Struct

from app.api.http.call import USER, Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.http.router import Router
from app.api.http.sse import FrameStream
from app.api.http.streamed import Streamed
from app.log.follow import Follower
from app.log.stream import Stream
from app.runtime.chat import Say
from domain.errors import Invalid
from domain.thread.events import ExitReason, Tier, Trigger
from domain.thread.frames import Place, unknown_frame
from domain.thread.state import Thread
from projections import runs
from projections.tables import Page

_MAX_KEY_CHARACTERS = 255


FileIds = Annotated[tuple[UUID, ...], Meta(max_length=50)]


class NewMessage(Struct, forbid_unknown_fields=True):
    text: str
    file_ids: FileIds = ()
    tier: Tier | None = None
    """For this message, in place of the thread's choice of model."""


class AcceptedRun(Struct):
    run_id: UUID


class ListedRun(Struct):
    id: UUID
    trigger: Trigger
    exit_reason: ExitReason | None
    error_code: str | None
    input_tokens: int
    output_tokens: int
    started_at: datetime
    ended_at: datetime | None


@post("/runs", status_code=202)
async def send_message(request: Call, thread_id: UUID, data: NewMessage) -> Response[AcceptedRun]:
    """Send a message, which starts a run.

    With `Accept: text/event-stream` the reply is that run's frames. A repeated `Idempotency-Key` header gives
    the first run again.
    """
    return await start_run(
        request, await request.node.threads.get(thread_id), Say(data.text, data.file_ids, tier=data.tier)
    )


async def start_run(request: Call, stream: Stream[Thread], say: Say) -> Response[AcceptedRun]:
    key = request.header(b"idempotency-key") or None
    if key and len(key) > _MAX_KEY_CHARACTERS:
        raise Invalid("request.invalid", f"An Idempotency-Key has at most {_MAX_KEY_CHARACTERS} characters.")
    if streamed := "text/event-stream" in (request.header(b"accept") or ""):
        request.check_room_for_stream()
    run, records = await request.node.chat.send(stream, request.user, say._replace(idempotency_key=key))
    assert run
    if not streamed:
        return Response(AcceptedRun(run.id))
    return _frames(request, Follower(stream, Place(run.version), records), run.id)


@get("/runs")
async def list_runs(
    request: Call, thread_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[ListedRun]:
    await request.own_thread(thread_id)
    page = await runs.of_thread(await request.node.views.settled(), thread_id, window(limit, cursor))
    return page.map(partial(shaped, ListedRun))


@post("/cancel", status_code=204)
async def cancel_run(request: Call, thread_id: UUID) -> None:
    """Stop the active run, keeping the text that was shown, and close open requests. Harmless when idle."""
    await request.node.chat.stop(await request.node.threads.get(thread_id), request.user.id)


@get("/stream", media_type="text/event-stream")
async def follow_thread(
    request: Call,
    thread_id: UUID,
    after: str | None = None,
    last_event_id: Annotated[str | None, Parameter(header="Last-Event-ID")] = None,
) -> Response[str]:
    """The frames after the given one, or from the thread's start. The stream stays open."""
    request.check_room_for_stream()
    stream, _ = await request.own_thread(thread_id)
    frame_id = last_event_id or after  # a browser that reconnects sends both, and the header is the newer
    place = Place.parse(frame_id) if frame_id else Place()
    if place > Place(stream.head.version + 1):
        raise unknown_frame()
    return _frames(request, Follower(stream, place))


def _frames(call: Call, follower: Follower, until_run: UUID | None = None) -> Response[Any]:
    return Streamed(FrameStream(call.streams, call.user.id, follower, call.check_access, until_run))


router = Router(
    "/threads/{thread_id:uuid}",
    route_handlers=[send_message, list_runs, cancel_run, follow_thread],
    opt=USER,
    tags=["Runs"],
)
