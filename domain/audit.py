"""What the audit log keeps of an action."""

from uuid import UUID

from msgspec import Struct

from domain.events import Code, Event


class Trace(Struct, frozen=True, gc=False, array_like=True):
    """Where a request came from, as JSON. If it was a person's, it is sealed with their key, and erased with them."""

    person_id: UUID | None = None
    data: bytes = b"{}"


class Audited(Event, frozen=True, kw_only=True):
    trace: Trace = Trace()
    details: dict[str, str] = {}


class ActionAudited(Audited, frozen=True):
    """An entry that belongs to no other stream, such as a sign-in or an auditor's read."""

    topic = "action.audited.v1"

    action: Code
    resource_id: UUID | None
