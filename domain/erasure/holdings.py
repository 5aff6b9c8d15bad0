"""What a person owns. A holding is a stream that is erased with them, and `OWNED` lists every kind."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from msgspec import Struct, structs

from domain.agents.agent import Agent
from domain.agents.skills import Scope, Skill
from domain.configuration import Configuration
from domain.events import Code, Event, Record
from domain.knowledge.bases import PersonalBase
from domain.knowledge.documents import DocumentAdded, DocumentDeleted
from domain.memory.memories import MemoryForgotten, MemorySaved
from domain.models.requests import HeadStored
from domain.oa.settings import OaAccount
from domain.oa.submissions import Status, SubmissionDecided, SubmissionOpened
from domain.thread import events as e
from domain.tools.mcp_servers import McpCredential

THREAD, MEMORY, PART, ACCOUNT = Code("thread"), Code("memory"), Code("part"), Code("account")
DOCUMENT, SUBMISSION = Code("document"), Code("submission")


class Opened(NamedTuple):
    """Streams whose first event names their owner in the clear, or None for what is no one's own."""

    kind: Code
    event: type[Event]


class Configured(NamedTuple):
    """Configuration whose latest value says who owns it. `parts` are the other streams that a version points to."""

    kind: type[Configuration]
    owner: Callable[[Any], UUID | None]
    parts: Callable[[Any], Iterable[UUID | None]] = lambda _: ()


def _skill_owner(skill: Skill) -> UUID | None:
    return skill.shelf.holder_id if skill.shelf.scope is Scope.PERSONAL else None


OWNED: tuple[Opened | Configured, ...] = (
    Opened(THREAD, e.ThreadCreated),
    Opened(MEMORY, MemorySaved),
    Opened(SUBMISSION, SubmissionOpened),
    Opened(DOCUMENT, DocumentAdded),
    Configured(PersonalBase, lambda base: base.owner_id),
    Configured(OaAccount, lambda account: account.owner_id),
    Configured(McpCredential, lambda credential: credential.user_id),
    Configured(Skill, _skill_owner, lambda skill: [skill.package_id]),
    Configured(Agent, lambda agent: agent.owner_id),
    Opened(Code("request_head"), HeadStored),
)
"""In the order of erasure: threads go before what their records refer to."""

_OPENED_BY = {owned.event: owned for owned in OWNED if isinstance(owned, Opened)}
_USES = (e.RunStarted, e.FileUploaded)
_DELETIONS = (e.ThreadDeleted, MemoryForgotten, DocumentDeleted)
NEWSWORTHY: tuple[type[Event], ...] = (*_OPENED_BY, *_USES, *_DELETIONS, e.ForkCompleted, SubmissionDecided, e.ToolSent)


class Holding(Struct, frozen=True):
    """What retention needs to know of a stream."""

    used_at: datetime
    kind: Code | None = None
    owner_id: UUID | None = None
    source_id: UUID | None = None
    """The thread that it was forked from, or saved in."""
    deleted: bool = False
    effect_at: datetime | None = None


def news(record: Record) -> dict[str, Any]:
    """The fields of a holding that an event sets. It reads only the clear part."""
    event: Any = record.event
    if record.originator_version == 1:
        if not ((opened := _OPENED_BY.get(type(event))) and (owner_id := event.owner_id)):
            return {}
        kind = opened.kind
        fork_of = event.forked_from.id if kind == THREAD and event.forked_from else None
        source_id = event.thread_id if kind == MEMORY else fork_of
        whose = {"kind": kind, "owner_id": owner_id, "source_id": source_id}
        # A fork counts as deleted until it is whole.
        return whose | {"used_at": record.at, "deleted": fork_of is not None}
    if isinstance(event, _USES):
        return {"used_at": record.at}
    if isinstance(event, _DELETIONS):
        return {"used_at": record.at, "deleted": True}
    if isinstance(event, e.ForkCompleted):
        return {"used_at": record.at, "deleted": False}
    return {"effect_at": record.at} if _is_outside_effect(event) else {}


def _is_outside_effect(event: Event) -> bool:
    if isinstance(event, SubmissionDecided):
        return event.status is Status.APPROVED
    return isinstance(event, e.ToolSent) and not event.read_only


def evolve(holding: Holding | None, record: Record) -> Holding:
    return structs.replace(holding or Holding(record.at), **news(record))
