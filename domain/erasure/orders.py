"""An erasure is a stream: an order, and then its end. Any node can carry out an order that has no end yet."""

from datetime import datetime
from typing import Literal, TypeAlias
from uuid import UUID

from msgspec import Struct

from domain.errors import Conflict
from domain.events import Code, Event, Record

Subject: TypeAlias = Literal["thread", "memory", "person", "schedule"]


class Target(Struct, frozen=True, gc=False):
    kind: Code
    id: UUID
    owner_id: UUID


class ErasureOrdered(Event, frozen=True):
    topic = "erasure.ordered.v1"

    subject: Subject
    subject_id: UUID | None
    targets: tuple[Target, ...]
    """Empty for a person: what they own is looked up until nothing is left."""


class ErasureEnded(Event, frozen=True):
    topic = "erasure.ended.v1"

    checkpoint: int
    """The number of a checkpoint that covers all that was erased."""
    stopped_by: Code | None = None
    """The obstacle that arose while the order was being carried out. What was not erased by then stays."""


def evolve(_: ErasureOrdered | ErasureEnded | None, record: Record) -> ErasureOrdered | ErasureEnded | None:
    return record.event if isinstance(record.event, ErasureOrdered | ErasureEnded) else None


class Obstacle(Struct, frozen=True):
    id: UUID
    code: Literal["erasure.held", "erasure.retained"]
    until: datetime | None = None

    def refusal(self) -> Conflict:
        why = "is under a legal hold"
        if self.until:
            why = f"had outside effects, and is kept until {self.until:%Y-%m-%d %H:%M} UTC"
        return Conflict(self.code, f"{self.id} {why}.")


def obstacle(stream_id: UUID, *, held: bool, kept_until: datetime | None, now: datetime) -> Obstacle | None:
    if held:
        return Obstacle(stream_id, "erasure.held")
    return Obstacle(stream_id, "erasure.retained", kept_until) if kept_until and kept_until > now else None
