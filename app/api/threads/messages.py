"""A thread's messages: reading and rating them, and going on differently from one."""

from typing import Annotated, Literal
from uuid import UUID

from litestar import Response, get, post, put
from msgspec import Meta, Struct

from app.api.http.call import USER, Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, window
from app.api.http.router import Router
from app.api.threads.runs import AcceptedRun, FileIds, start_run
from app.api.threads.threads import ThreadDetails, command, details
from app.api.threads.transcript import Transcript, read_transcript
from app.log.stream import Stream
from app.runtime.chat import Say
from domain.errors import Invalid, NotFound
from domain.thread.access import owned
from domain.thread.events import FeedbackGiven, MessageAdded, ModelAnswered
from domain.thread.state import Thread
from domain.thread.turns import Add
from projections import transcript


class EditedMessage(Struct, forbid_unknown_fields=True):
    text: str
    file_ids: FileIds | None = None
    """Those of the original by default."""


class Feedback(Struct, forbid_unknown_fields=True):
    rating: Literal["up", "down", "none"]
    comment: Annotated[str, Meta(max_length=5000)] = ""


class ForkPoint(Struct, forbid_unknown_fields=True):
    message_id: UUID | None = None
    """The last message to copy. All of them by default."""


@get("/messages")
async def list_messages(
    request: Call,
    thread_id: UUID,
    order: Literal["oldest_first", "newest_first"] = "oldest_first",
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Transcript:
    """The transcript, with the reply in progress. Follow the stream from `frame_id` for all that comes after."""
    stream, _ = await request.own_thread(thread_id)
    return await read_transcript(request.node, stream, window(limit, cursor), newest_first=order == "newest_first")


@post("/messages/{message_id:uuid}/edit", status_code=202)
async def edit_message(request: Call, thread_id: UUID, message_id: UUID, data: EditedMessage) -> Response[AcceptedRun]:
    """Replace one of your messages, and all after it, and start a run as sending does. Files stay as they are."""
    stream, version = await _find(request, thread_id, message_id, MessageAdded)
    return await start_run(request, stream, Say(data.text, data.file_ids, instead_of=version))


@post("/messages/{message_id:uuid}/regenerate", status_code=202)
async def regenerate_reply(request: Call, thread_id: UUID, message_id: UUID) -> Response[AcceptedRun]:
    """Send again the message of yours that this one is, or answers."""
    stream, version = await _find(request, thread_id, message_id)
    return await start_run(request, stream, Say(None, instead_of=version))


@put("/messages/{message_id:uuid}/feedback", status_code=204)
async def give_feedback(request: Call, thread_id: UUID, message_id: UUID, data: Feedback) -> None:
    stream, _ = await _find(request, thread_id, message_id, ModelAnswered)
    await command(request, stream, Add(FeedbackGiven(message_id, data.rating, data.comment)))


@post("/fork")
async def fork_thread(request: Call, thread_id: UUID, data: ForkPoint | None = None) -> ThreadDetails:
    """Copy the conversation and its files into a new thread."""
    if data and data.message_id:
        stream, version = await _find(request, thread_id, data.message_id)
    else:
        stream, version = (await request.own_thread(thread_id))[0], None
    fork = await request.node.forks.fork(stream, request.user.id, version)
    return details(owned(fork.state, request.user.id))


async def _find(call: Call, thread_id: UUID, message_id: UUID, kind: type = object) -> tuple[Stream[Thread], int]:
    stream, _ = await call.own_thread(thread_id)
    version = await transcript.version_of(await call.node.views.settled(), thread_id, message_id)
    if version is None:
        raise NotFound("message")
    [event] = await call.node.log.events([(thread_id, version)])
    if not isinstance(event, kind):
        raise Invalid("message.wrong_role", "Only your own message can be edited, and only a reply can be rated.")
    return stream, version


router = Router(
    "/threads/{thread_id:uuid}",
    route_handlers=[list_messages, edit_message, regenerate_reply, give_feedback, fork_thread],
    opt=USER,
    tags=["Messages"],
)
