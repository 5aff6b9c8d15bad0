"""Audit entries that belong to no other stream, such as a sign-in or an auditor's read."""

from typing import NamedTuple
from uuid import UUID

from domain.events import Code, Event

_MAX_CHARACTERS = 300


class Origin(NamedTuple):
    """Where a request came from. It is empty for what the server does unasked, and for commands."""

    address: str = ""
    user_agent: str = ""
    signed_in_with: str = ""

    @property
    def details(self) -> dict[str, str]:
        return {name: text[:_MAX_CHARACTERS] for name, text in self._asdict().items() if text}


class ActionAudited(Event, frozen=True):
    topic = "action.audited.v1"

    action: Code
    resource_id: UUID | None
    details: dict[str, str] = {}
