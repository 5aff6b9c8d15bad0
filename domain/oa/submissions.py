"""A document that waits for a named person's approval before it is written to the document system.

Each submission is a stream with its own copy of the document, so nothing that happens in the thread affects it.
"""

from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID

from msgspec import Struct, structs

from domain.errors import Conflict, Forbidden, NotFound
from domain.events import Code, Event, Record, StreamErased

WRITE_TIMEOUT = timedelta(minutes=2)


class Status(StrEnum):
    PENDING = "pending"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    APPROVED = "approved"
    """The one attempt to write it has begun."""
    WRITTEN = "written"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Target(Struct, frozen=True):
    url: str = ""
    path: str = ""
    replaces: str | None = None
    """The SHA-256 of the document that must still be there. With None, the path must be free."""


class SubmissionOpened(Event, frozen=True):
    """Gives the stream the key that seals its copy. Nobody sees it until it is filed."""

    topic = "submission.opened.v1"

    owner_id: UUID


class SubmissionFiled(Event, frozen=True):
    topic = "submission.filed.v1"

    requester_id: UUID
    approver_id: UUID
    thread_id: UUID
    blob: Code
    size: int
    target: Target = Target()
    note: str = ""


class SubmissionDecided(Event, frozen=True):
    topic = "submission.decided.v1"

    status: Status
    comment: str = ""


class SubmissionSettled(Event, frozen=True):
    """What came of writing it."""

    topic = "submission.settled.v1"

    status: Status
    problem: str = ""


class Submission(Struct, frozen=True):
    filed: SubmissionFiled | None = None
    filed_at: datetime | None = None
    status: Status = Status.PENDING
    decided_at: datetime | None = None
    comment: str = ""
    problem: str = ""

    def status_at(self, now: datetime) -> Status:
        """A write that outlasts its timeout was cut off by a crash. It is never tried again."""
        overdue = self.decided_at is not None and now > self.decided_at + 2 * WRITE_TIMEOUT
        return Status.UNKNOWN if self.status is Status.APPROVED and overdue else self.status


def evolve(state: Submission | None, record: Record) -> Submission | None:
    event = record.event
    if state is None:
        return Submission() if isinstance(event, SubmissionOpened) else None
    match event:
        case SubmissionFiled():
            return Submission(event, record.at)
        case SubmissionDecided():
            return structs.replace(state, status=event.status, decided_at=record.at, comment=event.comment)
        case SubmissionSettled():
            return structs.replace(state, status=event.status, problem=event.problem)
        case StreamErased():
            return Submission()
    return state


def seen_by(state: Submission | None, user_id: UUID) -> tuple[Submission, SubmissionFiled]:
    if not (state and state.filed and user_id in (state.filed.requester_id, state.filed.approver_id)):
        raise NotFound("submission")
    return state, state.filed


class Decide(Struct, frozen=True):
    user_id: UUID
    status: Status
    comment: str = ""

    def decide(self, state: Submission | None) -> SubmissionDecided:
        state, filed = seen_by(state, self.user_id)
        if self.user_id != (filed.requester_id if self.status is Status.WITHDRAWN else filed.approver_id):
            raise Forbidden(
                "submission.not_yours", "Only its approver decides it, and only its requester withdraws it."
            )
        if state.status is not Status.PENDING:
            raise Conflict("submission.closed", "This submission has been decided already.")
        return SubmissionDecided(self.status, self.comment)
