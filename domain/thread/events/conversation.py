"""What the owner and the workspace tell the model, and what it is no longer told."""

from typing import Literal
from uuid import UUID

from msgspec import Struct

from domain.events import Code, Event
from domain.models.requests import Image
from domain.thread.events.keeping import Tier, Version


class Attachment(Struct, frozen=True, gc=False):
    id: UUID
    name: str
    image: Image | None = None


class Step(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    text: str
    status: Literal["pending", "in_progress", "done"] = "pending"


class MessageAdded(Event, frozen=True):
    """The owner said something."""

    topic = "message.added.v1"

    message_id: UUID
    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    tier: Tier | None = None


class NoteAdded(Event, frozen=True):
    """The workspace told the model something. The transcript leaves notes out."""

    topic = "note.added.v1"

    subject: Code
    text: str = ""
    memory: Version | None = None


class MemoriesWithdrawn(Event, frozen=True):
    """They were forgotten or edited, so they leave what the model is sent."""

    topic = "memories.withdrawn.v1"

    memories: tuple[Version, ...]


class HistoryCompacted(Event, frozen=True):
    """For the model, `preface` replaces the messages before `keep_from`. The transcript keeps them."""

    topic = "history.compacted.v1"

    keep_from: int
    max_bytes: int
    """Each message that is kept is clipped to this size."""
    summary: str = ""
    preface: str = ""
    """The summary, and what must outlast it word for word."""


class PlanUpdated(Event, frozen=True):
    topic = "plan.updated.v1"

    steps: tuple[Step, ...] = ()
