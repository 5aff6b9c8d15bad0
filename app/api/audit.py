"""What auditors read. Each read is in the log before it is answered."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any
from uuid import UUID

from litestar import Response, Router, get
from litestar.params import Parameter
from msgspec import Struct, to_builtins

from app.api.call import AUDITOR, Call
from app.api.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.transcript import Transcript, read_transcript
from app.log.log import Stored
from app.log.stream import Stream
from domain.errors import NotFound
from domain.thread.state import Thread
from projections import audit_log, model_calls, tool_calls
from projections.tables import Page


class AuditedEvent(Struct):
    version: int
    topic: str
    recorded_at: datetime
    actor_id: UUID | None
    hash: str
    data: dict[str, Any] | None


class ModelCall(Struct):
    id: UUID
    thread_id: UUID
    run_id: UUID | None
    purpose: str
    model_id: UUID
    model_version: int
    status: str
    error_code: str | None
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    charged_tokens: int | None
    cost: float | None
    downgrade: str | None
    first_token_ms: int | None
    duration_ms: int | None
    started_at: datetime


class ToolCall(Struct):
    id: UUID
    thread_id: UUID
    version: int
    tool: str | None
    risk: str | None
    status: str
    at: datetime


class AuditEntry(Struct):
    at: datetime
    actor_id: UUID | None
    action: str
    resource_id: UUID | None
    details: dict[str, str]


@get("/threads/{thread_id:uuid}/events")
async def list_events(
    request: Call, thread_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[AuditedEvent]:
    """A thread's events. `data` is null once the thread is erased."""
    stream = await _open(request, thread_id, "audit.events_read")
    after = window(limit, cursor).after
    last = min(after + limit, stream.head.version)
    stored = await request.node.log.pick((thread_id, version) for version in range(after + 1, last + 1))
    return Page([_audited(stored[key]) for key in sorted(stored)], str(last) if last < stream.head.version else None)


@get("/threads/{thread_id:uuid}/messages")
async def replay_messages(
    request: Call,
    thread_id: UUID,
    at_version: Annotated[int | None, Parameter(ge=0)] = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Transcript:
    """The transcript as it stood at a version, unmasked."""
    stream = await _open(request, thread_id, "audit.messages_read")
    return await read_transcript(request.node, stream, window(limit, cursor), at_version=at_version, masked=False)


@get("/calls")
async def list_model_calls(
    request: Call, thread_id: UUID | None = None, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[ModelCall]:
    """Every attempt to call a model, oldest first."""
    await request.node.audit.record(request.user.id, "audit.calls_read", thread_id)
    page = await model_calls.listed(await request.node.views.settled(), thread_id, window(limit, cursor))
    return page.map(partial(shaped, ModelCall))


@get("/calls/{call_id:uuid}/request", media_type="application/json")
async def get_model_request(request: Call, call_id: UUID) -> Response[bytes]:
    """The body of the request, byte for byte as it was sent."""
    node = request.node
    row = await model_calls.find(await node.views.settled(), call_id)
    if row is None:
        raise NotFound("call")
    await node.audit.record(request.user.id, "audit.request_read", row["thread_id"], call_id=str(call_id))
    return Response(await node.requests.reproduce(row["thread_id"], row["version"]))


@get("/tool-calls")
async def list_tool_calls(
    request: Call, thread_id: UUID | None = None, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[ToolCall]:
    """Every tool call's outcome, oldest first."""
    await request.node.audit.record(request.user.id, "audit.tool_calls_read", thread_id)
    page = await tool_calls.listed(await request.node.views.settled(), thread_id, window(limit, cursor))
    return page.map(partial(shaped, ToolCall))


@get("/log")
async def list_audit_log(
    request: Call, resource_id: UUID | None = None, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[AuditEntry]:
    """Who did what, newest first."""
    node = request.node
    await node.audit.record(request.user.id, "audit.log_read", resource_id)
    page = await audit_log.listed(await node.views.settled(), resource_id, window(limit, cursor))
    stored = await node.log.pick((row["stream_id"], row["version"]) for row in page.items)

    def details(row: Any) -> dict[str, str]:
        return getattr(stored[row["stream_id"], row["version"]].record.event, "details", {})

    return page.map(lambda row: shaped(AuditEntry, row, details=details(row)))


async def _open(call: Call, thread_id: UUID, action: str) -> Stream[Thread]:
    stream = await call.node.threads.fresh(thread_id)
    if stream.state is None:
        raise NotFound("thread")
    await call.node.audit.record(call.user.id, action, thread_id)
    return stream


def _audited(stored: Stored) -> AuditedEvent:
    record = stored.record
    data = to_builtins(record.event) if stored.readable else None
    return AuditedEvent(
        record.originator_version, record.event.topic, record.at, record.actor_id, stored.hash.hex(), data
    )


router = Router(
    "/audit",
    route_handlers=[list_events, replay_messages, list_model_calls, get_model_request, list_tool_calls, list_audit_log],
    opt=AUDITOR,
    tags=["Audit"],
)
