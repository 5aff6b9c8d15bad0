"""How auditors watch administrators: flagged changes, the API call log, and consent to grants of audit rights."""

from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from litestar import delete, get, put
from msgspec import Struct

from app.api.http.call import AUDITOR, Call, needs
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.http.router import Router
from app.log.change import Change
from app.log.origin import details_of
from domain.identity.authority import CONSENT_LIFETIME, Authority, ConsentSet
from domain.identity.permissions import Permission
from projections import audit_log
from projections.tables import Page


class FlaggedChange(Struct):
    at: datetime
    actor_id: UUID | None
    action: str
    resource_id: UUID
    details: dict[str, str]


class LoggedApiCall(Struct):
    at: datetime
    user_id: UUID | None
    method: str
    route: str | None
    status: int | None
    duration_ms: float


class Consent(Struct):
    subject_id: UUID
    until: datetime


@get("/flagged")
async def list_flagged_changes(
    request: Call, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[FlaggedChange]:
    """Password resets, grants of roles, and changed addresses of outside services, newest first."""
    node = request.node
    await node.audit.record(request.user.id, "audit.flagged_read", None)
    page = await audit_log.flagged(await node.views.settled(), window(limit, cursor))
    events = await node.log.events((row["stream_id"], row["version"]) for row in page.items)
    details = iter(await details_of(node.log, events))
    return page.map(lambda row: shaped(FlaggedChange, row, details=next(details)))


@get("/api-calls")
async def list_api_calls(
    request: Call, user_id: UUID | None = None, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[LoggedApiCall]:
    """Newest first. Another node's calls may be a second late."""
    await request.node.audit.record(request.user.id, "audit.api_calls_read", user_id)
    page = await request.node.identity.api_calls.listed(user_id, window(limit, cursor))
    return page.map(partial(shaped, LoggedApiCall))


@get("/consents")
async def list_consents(request: Call) -> Page[Consent]:
    """Those that are not yet spent."""
    stream, now = request.node.catalogue.editor.authority, datetime.now(UTC)
    await request.node.audit.record(request.user.id, "audit.consents_read", None)
    await stream.refresh()
    return Page([Consent(id, until) for id, until in (stream.state or Authority()).consents.items() if until > now])


@put("/consents/{subject_id:uuid}", opt=needs(Permission.AUDIT_CONSENT))
async def give_consent(request: Call, subject_id: UUID) -> Consent:
    """Allow one guarded change to this account, role or identity provider, or to the security settings."""
    consent = Consent(subject_id, datetime.now(UTC) + CONSENT_LIFETIME)
    await _set(request, ConsentSet(subject_id, consent.until), "consent.given")
    return consent


@delete("/consents/{subject_id:uuid}", opt=needs(Permission.AUDIT_CONSENT))
async def withdraw_consent(request: Call, subject_id: UUID) -> None:
    await _set(request, ConsentSet(subject_id, None), "consent.withdrawn")


async def _set(call: Call, event: ConsentSet, action: str) -> None:
    def decide(change: Change[Authority]) -> None:
        change.add(event)
        call.node.audit.record_with(change, action, event.subject_id)

    await call.node.catalogue.editor.authority.change(decide, call.user.id)


router = Router(
    "/audit",
    route_handlers=[list_flagged_changes, list_api_calls, list_consents, give_consent, withdraw_consent],
    opt=AUDITOR,
    tags=["Audit"],
)
