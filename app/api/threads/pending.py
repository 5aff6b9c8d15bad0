"""Questions and approvals that wait for the caller."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from litestar import get, post
from msgspec import Meta, Struct, json

from app.api.http.call import USER, Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.http.router import Router
from app.runtime.approvals import Approvals
from domain.identity.users import User
from domain.thread.effects import EarlierCall, earlier_on_card
from domain.thread.events import RequestOpened, ToolStatus
from domain.thread.pending import Decision, approver_key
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
    approver_role: str | None
    """If set, someone else with this role approves. The owner can only reject."""
    earlier_calls: list[EarlierCall]
    created_at: datetime
    expires_at: datetime | None


class EarlierOutcome(Struct):
    status: ToolStatus
    same_arguments: bool


class CallToApprove(Struct):
    """One call, and nothing else of its thread. Of earlier calls it shows only what warns of a repeat."""

    id: UUID
    owner_id: UUID
    owner_name: str | None
    tool: str
    prompt: str
    arguments: dict[str, Any]
    earlier_calls: list[EarlierOutcome]
    created_at: datetime
    expires_at: datetime | None


class Resolution(Struct, forbid_unknown_fields=True):
    decision: Decision
    text: Annotated[str, Meta(max_length=MAX_MESSAGE_CHARACTERS)] | None = None


class Resolved(Struct):
    run_id: UUID | None
    """None while other requests of the thread are open, and for an approver."""


@get("/pending-requests")
async def list_pending_requests(
    request: Call, thread_id: UUID | None = None, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[PendingRequest]:
    """The open requests of the caller's threads, oldest first."""
    pool = await request.node.views.settled()
    page = await pending_requests.open_for(pool, request.user.id, thread_id, window(limit, cursor))
    events = await _opened(request, page.items)

    def shown(row: Any) -> PendingRequest:
        event = events[row["id"]]
        card = {"choices": event.choices, "approver_role": event.approver_role or None, **_call_of(event)}
        return shaped(PendingRequest, row, earlier_calls=earlier_on_card(event), **card)

    return page.map(shown)


@get("/calls-to-approve")
async def list_calls_to_approve(
    request: Call, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[CallToApprove]:
    """Other people's calls that wait for one of the caller's roles, oldest first. Resolve them as pending requests."""
    node = request.node
    pool = await node.views.settled()
    page = await pending_requests.open_to_approve(pool, request.user.id, _keys(request), window(limit, cursor))
    events = await _opened(request, page.items)
    owners = {id: await node.catalogue.get(User, id) for id in {row["owner_id"] for row in page.items}}

    def shown(row: Any) -> CallToApprove:
        event, owner = events[row["id"]], owners[row["owner_id"]]
        earlier = [EarlierOutcome(call.status, call.same_arguments) for call in earlier_on_card(event)]
        name = owner.value.username if owner else None
        return shaped(CallToApprove, row, owner_name=name, earlier_calls=earlier, **_call_of(event))

    return page.map(shown)


@post("/pending-requests/{request_id:uuid}/resolve", status_code=202)
async def resolve_request(request: Call, request_id: UUID, data: Resolution) -> Resolved:
    """Answer, approve or reject. Resolving a thread's last open request starts a run."""
    node, user, text = request.node, request.user, data.text or ""
    row = await pending_requests.with_id(await node.views.settled(), request_id)
    if row and row["owner_id"] != user.id and row["approver_key"] in _keys(request):
        stream = await node.threads.fresh(row["thread_id"])
        await Approvals(node.catalogue, node.runner).resolve(stream, user, request_id, data.decision, text)
        return Resolved(None)
    stream = await request.own_thread_of("request", row["thread_id"] if row else None)
    started = await node.chat.resolve(stream, user, request_id, data.decision, text)
    return Resolved(started.run.id if started.run else None)


async def _opened(call: Call, rows: Sequence[Any]) -> dict[UUID, RequestOpened]:
    stored = await call.node.log.pick((row["thread_id"], row["version"]) for row in rows)
    return {event.call_id: event for one in stored.values() if isinstance(event := one.record.event, RequestOpened)}


def _call_of(event: RequestOpened) -> dict[str, Any]:
    return {"prompt": event.prompt, "arguments": json.decode(event.arguments)}


def _keys(call: Call) -> list[UUID]:
    return [approver_key(role) for role in call.user.value.roles]


router = Router(
    "/",
    route_handlers=[list_pending_requests, list_calls_to_approve, resolve_request],
    opt=USER,
    tags=["Pending requests"],
)
