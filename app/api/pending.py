"""Questions and approvals that wait for the caller."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from litestar import Router, get, post
from msgspec import Meta, Struct, json

from app.api.call import USER, Call
from app.api.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from domain.thread.events import RequestOpened
from domain.thread.pending import Decision
from domain.thread.runs import MAX_MESSAGE_CHARACTERS
from projections import pending_requests
from projections.tables import Page


class PendingRequest(Struct):
    """It has the id of its tool call. `arguments` are exactly what an approval allows."""

    id: UUID
    thread_id: UUID
    kind: Literal["question", "approval"]
    tool: str
    prompt: str
    choices: tuple[str, ...]
    arguments: dict[str, Any]
    created_at: datetime
    expires_at: datetime | None


class Resolution(Struct, forbid_unknown_fields=True):
    decision: Decision
    text: Annotated[str, Meta(max_length=MAX_MESSAGE_CHARACTERS)] | None = None


class Resolved(Struct):
    run_id: UUID | None
    """None while other requests of the thread are open."""


@get("/")
async def list_pending_requests(
    request: Call, thread_id: UUID | None = None, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[PendingRequest]:
    """The caller's open requests, oldest first."""
    node = request.node
    page = await pending_requests.open_for(
        await node.views.settled(), request.user.id, thread_id, window(limit, cursor)
    )
    stored = await node.log.pick((row["thread_id"], row["version"]) for row in page.items)

    def shown(row: Any) -> PendingRequest:
        event = stored[row["thread_id"], row["version"]].record.event
        assert isinstance(event, RequestOpened)
        return shaped(
            PendingRequest, row, prompt=event.prompt, choices=event.choices, arguments=json.decode(event.arguments)
        )

    return page.map(shown)


@post("/{request_id:uuid}/resolve", status_code=202)
async def resolve_request(request: Call, request_id: UUID, data: Resolution) -> Resolved:
    """Answer, approve or reject. Resolving a thread's last open request starts a run."""
    node = request.node
    stream = await request.own_thread_of(
        "request", await pending_requests.thread_of(await node.views.settled(), request_id)
    )
    started = await node.chat.resolve(stream, request.user, request_id, data.decision, data.text or "")
    return Resolved(started.run.id if started.run else None)


router = Router(
    "/pending-requests", route_handlers=[list_pending_requests, resolve_request], opt=USER, tags=["Pending requests"]
)
