"""How a run begins and ends."""

from enum import StrEnum
from uuid import UUID

from domain.events import Code, Event
from domain.thread.events.keeping import Version


class Trigger(StrEnum):
    USER_INPUT = "user_input"
    PENDING_RESOLVED = "pending_resolved"
    RECOVERY = "recovery"


class ExitReason(StrEnum):
    NORMAL = "normal"
    PENDING = "pending"
    CANCELLED = "cancelled"
    MAX_TURNS = "max_turns"
    LOOP_DETECTED = "loop_detected"
    NO_PROGRESS = "no_progress"
    MALFORMED_RESPONSE = "malformed_response"
    LIMIT_REACHED = "limit_reached"
    INTERRUPTED = "interrupted"
    ERROR = "error"


class RunStarted(Event, frozen=True):
    topic = "run.started.v1"

    run_id: UUID
    trigger: Trigger
    node: int
    user_id: UUID
    department_id: UUID | None = None
    idempotency_key: str | None = None
    configuration: tuple[Version, ...] = ()
    """The versions that are fixed for this run."""
    agent_id: UUID | None = None


class RunEnded(Event, frozen=True):
    topic = "run.ended.v1"

    run_id: UUID
    exit_reason: ExitReason
    error_code: Code | None = None
    error_message: str = ""


class RunHandedOver(Event, frozen=True):
    """Its node is stopping on purpose, so the interruption that follows counts as no crash."""

    topic = "run.handed_over.v1"
