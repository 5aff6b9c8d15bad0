"""How a thread is made, named, filed, rated and deleted."""

from typing import Literal
from uuid import UUID

from msgspec import Struct

from domain.events import Event

Tier = Literal["fast", "premium"]


class Version(Struct, frozen=True, gc=False, array_like=True):
    """One version of another stream, such as a template or a memory."""

    id: UUID
    version: int


class ThreadCreated(Event, frozen=True):
    topic = "thread.created.v1"

    owner_id: UUID
    model_id: UUID | None
    title: str = ""
    agent_id: UUID | None = None
    forked_from: Version | None = None
    """A fork is hidden until its `ForkCompleted`."""
    tier: Tier | None = None


class ForkCompleted(Event, frozen=True):
    topic = "fork.completed.v1"

    source_id: UUID


class ThreadRenamed(Event, frozen=True):
    topic = "thread.renamed.v1"

    title: str = ""
    provisional: bool = False
    """Taken from the first message, until a model or the owner gives a better one."""


class ThreadFiled(Event, frozen=True):
    topic = "thread.filed.v1"

    pinned: bool
    favourite: bool
    archived: bool


class ThreadRewound(Event, frozen=True):
    """The conversation goes on from `to_version`. What followed that stays on record for auditors."""

    topic = "thread.rewound.v1"

    to_version: int
    message_id: UUID
    """The first message that goes."""


class FeedbackGiven(Event, frozen=True):
    topic = "feedback.given.v1"

    message_id: UUID
    rating: Literal["up", "down", "none"]
    comment: str = ""


class ModelChosen(Event, frozen=True):
    topic = "model.chosen.v1"

    model_id: UUID | None
    tier: Tier | None = None


class AgentChosen(Event, frozen=True):
    topic = "agent.chosen.v1"

    agent_id: UUID | None


class ThreadDeleted(Event, frozen=True):
    """Its owner no longer sees it. Auditors do, until it is erased."""

    topic = "thread.deleted.v1"
