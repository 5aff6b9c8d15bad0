"""The document system: its address, the caller's own account there, and submissions."""

from datetime import UTC, datetime
from typing import Annotated, Literal
from uuid import UUID

from litestar import Response, delete, get, post, put
from msgspec import Meta, Struct

from app.api.configuration import Resource
from app.api.http.call import USER, Call
from app.api.http.downloads import attachment
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, window
from app.api.http.router import Router
from app.log.stream import Stream
from domain.identity.users import User
from domain.oa.paths import name_of
from domain.oa.settings import DocumentSystem, Login
from domain.oa.submissions import Decide, Status, Submission, seen_by
from projections import submissions
from projections.tables import Page

_DECISIONS = {"approve": Status.APPROVED, "reject": Status.REJECTED, "withdraw": Status.WITHDRAWN}


class OaAccountStatus(Struct):
    url: str | None
    """Null while no document system is set up."""
    username: str | None
    """Null until the caller has given a login for this address."""


class Party(Struct):
    id: UUID
    name: str | None


class ShownSubmission(Struct):
    id: UUID
    status: Status
    requester: Party
    approver: Party
    thread_id: UUID | None
    """Only for the requester."""
    path: str
    replaces: bool
    size: int
    note: str
    created_at: datetime | None
    decided_at: datetime | None
    comment: str
    problem: str


class SubmissionDecision(Struct, forbid_unknown_fields=True):
    decision: Literal["approve", "reject", "withdraw"]
    comment: Annotated[str, Meta(max_length=2000)] = ""


@get("/account")
async def get_oa_account(request: Call) -> OaAccountStatus:
    await request.node.catalogue.refresh()
    login = await request.node.oa.login_of(request.user.id)
    return OaAccountStatus(request.node.oa.url, login.username if login else None)


@put("/account")
async def set_oa_account(request: Call, data: Login) -> OaAccountStatus:
    """`url` is the address that the person was shown. The login is tried there, and never sent to another."""
    await request.node.catalogue.refresh()
    await request.node.oa.save(request.user.id, data)
    return OaAccountStatus(data.url, data.username)


@delete("/account")
async def delete_oa_account(request: Call) -> None:
    await request.node.oa.remove(request.user.id)


@get("/submissions")
async def list_submissions(
    request: Call,
    role: Literal["requester", "approver"] | None = None,
    pending: bool | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Page[ShownSubmission]:
    """Those that the caller made or is to decide, newest first."""
    pool = await request.node.views.settled()
    page = await submissions.listed(pool, request.user.id, role, pending, window(limit, cursor))
    streams = [await _stream(request, row["id"]) for row in page.items]
    return Page([await _shown(request, stream) for stream in streams if not stream.erased], page.next)


@get("/submissions/{submission_id:uuid}")
async def get_submission(request: Call, submission_id: UUID) -> ShownSubmission:
    return await _shown(request, await _stream(request, submission_id))


@get("/submissions/{submission_id:uuid}/download")
async def download_submission(request: Call, submission_id: UUID) -> Response[bytes]:
    stream = await _stream(request, submission_id)
    _, filed = seen_by(stream.state, request.user.id)
    node = request.node
    copy = await node.workspace.large_files.outgoing(filed.size, lambda: node.submissions.copy(stream, filed))
    return attachment(name_of(filed.target.path), copy)


@post("/submissions/{submission_id:uuid}/decide", status_code=200)
async def decide_submission(request: Call, submission_id: UUID, data: SubmissionDecision) -> ShownSubmission:
    """An approval replies once the document system has answered. 409 once it is decided."""
    await request.node.catalogue.refresh()
    stream = await _stream(request, submission_id)
    await request.node.submissions.decide(stream, Decide(request.user.id, _DECISIONS[data.decision], data.comment))
    return await _shown(request, stream)


async def _stream(call: Call, submission_id: UUID) -> Stream[Submission]:
    return await call.node.submissions.streams.fresh(submission_id)


async def _shown(call: Call, stream: Stream[Submission]) -> ShownSubmission:
    state, filed = seen_by(stream.state, call.user.id)
    return ShownSubmission(
        stream.id,
        state.status_at(datetime.now(UTC)),
        await _party(call, filed.requester_id),
        await _party(call, filed.approver_id),
        filed.thread_id if call.user.id == filed.requester_id else None,
        filed.target.path,
        filed.target.replaces is not None,
        filed.size,
        filed.note,
        state.filed_at,
        state.decided_at,
        state.comment,
        state.problem,
    )


async def _party(call: Call, user_id: UUID) -> Party:
    user = await call.node.catalogue.get(User, user_id)
    return Party(user_id, (user.value.display_name or user.value.username) if user else None)


_own = [get_oa_account, set_oa_account, delete_oa_account]
_submitted = [list_submissions, get_submission, download_submission, decide_submission]
router = Router(
    "/",
    route_handlers=[
        Router("/oa", route_handlers=[*_own, *_submitted], opt=USER),
        Resource(DocumentSystem).router("/admin/document-system"),
    ],
    tags=["Document system"],
)
