"""Unique names. Each name has a stream of its own, so the log itself refuses a second holder."""

import unicodedata
from uuid import UUID

from domain.errors import Conflict
from domain.events import Event, Record


class NameClaimed(Event, frozen=True):
    topic = "name.claimed.v1"

    holder_id: UUID


class NameReleased(Event, frozen=True):
    topic = "name.released.v1"


def evolve(_: UUID | None, record: Record) -> UUID | None:
    """The state of a name is its holder."""
    return record.event.holder_id if isinstance(record.event, NameClaimed) else None


def claim(holder_id: UUID | None, claimant_id: UUID, name: str) -> list[Event]:
    if holder_id not in (None, claimant_id):
        raise Conflict("name.taken", f"The name “{name}” is taken.")
    return [] if holder_id else [NameClaimed(claimant_id)]


def canonical(name: str) -> str:
    """Names that differ only in case, width or surrounding space are one name."""
    return unicodedata.normalize("NFKC", name).casefold().strip()
