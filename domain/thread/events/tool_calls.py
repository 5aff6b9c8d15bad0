"""What becomes of a tool call: it waits for a person, goes to another system, and is answered."""

from datetime import datetime
from enum import StrEnum
from typing import Literal
from uuid import UUID

from msgspec import Struct

from domain.events import Code, Event
from domain.models.requests import Image
from domain.thread.events.keeping import Version


class ToolStatus(StrEnum):
    OK = "ok"
    ERROR = "error"
    UNKNOWN = "unknown"
    """The call went to another system, and no answer came."""


class Risk(StrEnum):
    READ = "read"
    WRITE = "write"
    BATCH_WRITE = "batch_write"
    DESTRUCTIVE = "destructive"


class Resolution(StrEnum):
    ANSWERED = "answered"
    APPROVED = "approved"
    REJECTED = "rejected"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"


class PastCall(Struct, frozen=True, gc=False):
    """A call that took effect, or may have."""

    id: UUID
    tool: Code
    status: ToolStatus
    arguments: str
    """As JSON, cut short if they are long."""
    digest: str


class RequestOpened(Event, frozen=True):
    """A tool call waits for a person. The request has the id of the call."""

    topic = "request.opened.v1"

    call_id: UUID
    owner_id: UUID
    kind: Literal["question", "approval"]
    tool: Code
    guards_call: bool
    """Whether approval lets the call run. Otherwise the person's decision is the call's result."""
    expires_at: datetime | None = None
    prompt: str = ""
    choices: tuple[str, ...] = ()
    arguments: str = "{}"
    """Exactly what an approval allows, never masked."""
    approver_key: UUID | None = None
    """Stands for `approver_role` in the clear. None if the owner decides."""
    approver_role: str = ""
    earlier_calls: tuple[PastCall, ...] = ()


class RequestClosed(Event, frozen=True):
    topic = "request.closed.v1"

    call_id: UUID
    resolution: Resolution
    text: str = ""
    signed_in_with: Code | None = None


class ToolSent(Event, frozen=True):
    """Recorded before a call goes to another system. Unless it is read-only, the thread has had an outside effect."""

    topic = "tool.sent.v1"

    call_id: UUID
    tool: Code
    read_only: bool
    arguments: str = "{}"


class ToolAnswered(Event, frozen=True):
    topic = "tool.answered.v1"

    call_id: UUID
    tool: Code | None
    """None if the model named a tool that does not exist, or if the call never reached the dispatcher."""
    status: ToolStatus
    text: str = ""
    masked_text: str | None = None
    risk: Risk | None = None
    max_bytes: int | None = None
    """The model is sent only this much of the text, with a pointer to the rest."""
    images: tuple[Image, ...] = ()
    memories: tuple[Version, ...] = ()
    """The memories that the call or its result quote."""
    copied: bool = False
    """By a fork, so the tool did not run again."""

    def blobs(self) -> tuple[Code, ...]:
        return tuple(image.blob for image in self.images)


class EffectsInherited(Event, frozen=True):
    """A fork takes over what its source knows of outside calls."""

    topic = "effects.inherited.v1"

    in_doubt: tuple[Code, ...]
    calls: tuple[PastCall, ...] = ()
