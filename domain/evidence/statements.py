"""The statements that Lobster signs, and the event that records a restore. See docs/formats.md."""

from collections.abc import Iterable
from datetime import datetime
from typing import ClassVar
from uuid import UUID

from msgspec import Struct

from domain.events import Code, Event

RESTORES_ID = UUID("00000000-0000-4000-8000-00000000e001")


class Statement(Struct, frozen=True):
    label: ClassVar[str]
    """Signed with the fields, so that one kind of statement cannot pass for another."""


class Checkpoint(Statement, frozen=True):
    """The log's first `size` events had the Merkle root `root`."""

    label = "lobster.checkpoint.v1"

    number: int
    at: datetime
    size: int
    root: str
    previous: str | None
    """The SHA-256 of the signed line of the checkpoint before this one."""


class ListedErasure(Statement, frozen=True):
    label = "lobster.erasure.v1"

    stream_id: UUID


class Verification(Statement, frozen=True):
    """The outcome of `lobster verify`."""

    label = "lobster.verification.v1"

    at: datetime
    events: int
    faults: int


class Loss(Statement, frozen=True):
    """An operator accepted a log of `size` events with this `root`, although a checkpoint had `lost_size`."""

    label = "lobster.loss.v1"

    at: datetime
    size: int
    root: Code
    proven_size: int
    """Up to here, a checkpoint from before the loss still vouches for the log."""
    lost_number: int
    lost_size: int
    lost_root: Code

    def __str__(self) -> str:
        return (
            f"The log was accepted with {self.size:,} events on {self.at:%Y-%m-%d %H:%M} UTC, although checkpoint "
            f"{self.lost_number} had {self.lost_size:,}. Events after position {self.proven_size:,} may have been "
            "lost or changed before then."
        )


class LogRestored(Event, frozen=True):
    topic = "log.restored.v1"

    loss: Loss
    signature: Code


def is_written_off(checkpoint: Checkpoint, losses: Iterable[Loss]) -> bool:
    return any(checkpoint.number <= loss.lost_number and checkpoint.size > loss.proven_size for loss in losses)
