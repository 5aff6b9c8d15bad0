"""Audit entries that belong to no other stream, such as a sign-in or an auditor's read."""

from uuid import UUID

from domain.events import Code, Event


class ActionAudited(Event, frozen=True):
    topic = "action.audited.v1"

    action: Code
    resource_id: UUID | None
    details: dict[str, str] = {}
