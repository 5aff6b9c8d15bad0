"""Legal holds.

Each person has a custody stream, which lists the holds on them and on their threads. Every erasure of something of
theirs adds to it in the same append, so of a hold and an erasure that race, the second is decided again.
"""

from typing import Literal, TypeAlias
from uuid import UUID

from rpds import HashTrieMap

from domain.events import Code, Event, Record


class HoldPlaced(Event, frozen=True):
    topic = "hold.placed.v1"

    hold_id: UUID
    subject: Literal["thread", "person"]
    subject_id: UUID
    owner_id: UUID
    reason: str = ""


class HoldReleased(Event, frozen=True):
    topic = "hold.released.v1"

    hold_id: UUID


class ErasureCleared(Event, frozen=True):
    """No hold was in the way, and the stream was erased in the same append."""

    topic = "erasure.cleared.v1"

    erasure_id: UUID | None
    """None if there was no order, because deleting a stream of this kind erases it."""
    stream_id: UUID
    kind: Code


Custody: TypeAlias = "HashTrieMap[UUID, UUID]"
"""The subject of each hold in force."""


def evolve(custody: "Custody | None", record: Record) -> Custody:
    custody = custody or HashTrieMap()
    match event := record.event:
        case HoldPlaced():
            return custody.insert(event.hold_id, event.subject_id)
        case HoldReleased():
            return custody.discard(event.hold_id)
        case _:
            return custody


def is_held(custody: "Custody | None", owner_id: UUID, stream_id: UUID) -> bool:
    """A person's account stays for as long as anything of theirs is held."""
    subjects = set(custody.values()) if custody else set()
    return bool(subjects) if stream_id == owner_id else not subjects.isdisjoint((owner_id, stream_id))
