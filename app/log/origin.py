"""Where the request in hand came from, and how audit entries keep that."""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import NamedTuple
from uuid import UUID

from eventsourcing.persistence import Cipher
from msgspec import json

from app.log.log import Log
from app.log.queries import wrapped_keys
from domain.audit import Audited, Trace
from domain.events import Event

_MAX_CHARACTERS = 300


class Origin(NamedTuple):
    """It is empty for what the server does unasked."""

    address: str = ""
    user_agent: str = ""
    signed_in_with: str = ""
    person: tuple[UUID, Cipher] | None = None
    """Whose request it is or claims to be, with the key of their account."""

    def trace(self) -> Trace:
        told = {"address": self.address, "user_agent": self.user_agent, "signed_in_with": self.signed_in_with}
        data = json.encode({name: text[:_MAX_CHARACTERS] for name, text in told.items() if text})
        if not self.person:
            return Trace(None, data)
        person_id, cipher = self.person
        return Trace(person_id, cipher.encrypt(data))


origin: ContextVar[Origin] = ContextVar("origin", default=Origin())  # noqa: B039 - it is immutable
"""Set for each request, so that no entry can forget to say where it came from."""


async def details_of(log: Log, events: Sequence[Event]) -> list[dict[str, str]]:
    """What auditors are shown of each entry. Where it came from is left out once that person is erased."""
    people = {event.trace.person_id for event in events if isinstance(event, Audited) and event.trace.person_id}
    keys = await wrapped_keys(log.pool, people)
    ciphers = {person_id: log.keys.master.unwrap(person_id, wrapped) for person_id, wrapped in keys.items()}

    def opened(trace: Trace) -> dict[str, str]:
        if trace.person_id and trace.person_id not in ciphers:
            return {}
        data = ciphers[trace.person_id].decrypt(trace.data) if trace.person_id else trace.data
        return json.decode(data, type=dict[str, str])

    return [opened(event.trace) | event.details if isinstance(event, Audited) else {} for event in events]
