"""A thread's state. `evolve` folds its events into it."""

from datetime import datetime
from typing import Protocol
from uuid import UUID

from msgspec import Struct
from rpds import HashTrieMap, List

from domain.events import Code, Event
from domain.models import tokens
from domain.models.charges import Tariff
from domain.models.requests import Image
from domain.thread import events as e
from domain.thread.history import History


class OpenCall(Struct, frozen=True, gc=False):
    """A call for a reply that is on record and has no outcome yet."""

    id: UUID
    version: int
    model_id: UUID
    model_version: int
    weight: int
    tariff: Tariff | None


class Setback(Struct, frozen=True, gc=False):
    """A call that failed."""

    model_id: UUID
    remedy: e.Remedy | None
    retry_at: datetime | None
    code: Code
    message: str


class Run(Struct, frozen=True, gc=False):
    id: UUID
    version: int
    node: int
    department_id: UUID | None
    call: OpenCall | None = None
    turns: int = 0
    tokens: int = 0
    model_id: UUID | None = None
    """The one that was called last."""
    setbacks: tuple[Setback, ...] = ()
    """Of each model, since it last answered."""
    last_tool_call: e.ToolCall | None = None
    repeats: int = 0
    """How many tool calls in a row were the same as the last."""
    fruitless_turns: int = 0
    malformed_turns: int = 0


class Turn(Struct, frozen=True, gc=False):
    """The tool calls of the latest reply. They may outlast their run, while a person is asked."""

    model_id: UUID | None = None
    size: int = 0
    unanswered: tuple[e.ToolCall, ...] = ()
    requests: tuple[e.RequestOpened, ...] = ()
    resolutions: tuple[e.RequestClosed, ...] = ()
    images: tuple[Image, ...] = ()
    sent: tuple[e.ToolSent, ...] = ()

    @property
    def open_requests(self) -> list[e.RequestOpened]:
        return [request for request in self.requests if not self.resolution_of(request.call_id)]

    def request_of(self, call_id: UUID) -> e.RequestOpened | None:
        return next((request for request in self.requests if request.call_id == call_id), None)

    def sending_of(self, call_id: UUID) -> e.ToolSent | None:
        return next((sent for sent in reversed(self.sent) if sent.call_id == call_id), None)

    def resolution_of(self, call_id: UUID) -> e.RequestClosed | None:
        return next((closed for closed in self.resolutions if closed.call_id == call_id), None)


class Context(Struct, frozen=True, gc=False):
    """What the model is sent. An edit takes all of it back to an earlier value."""

    history: History = List()
    notes: "HashTrieMap[Code, str]" = HashTrieMap()
    """The latest note on each subject."""
    memories: frozenset[e.Version] = frozenset()
    """Those that the history quotes."""
    plan: tuple[e.Step, ...] = ()
    summary: str = ""
    skills: tuple[str, ...] = ()
    """The last two that were loaded, which outlast a compaction."""
    asked: str = ""
    """The owner's latest message."""
    just_compacted: bool = False


class Effects(Struct, frozen=True, gc=False):
    """What the thread did to other systems."""

    any_sent: bool = False
    """Whether it ever sent a call that was not read-only."""
    in_doubt: frozenset[Code] = frozenset()
    calls: "HashTrieMap[Code, tuple[e.PastCall, ...]]" = HashTrieMap()
    """The latest of each tool, oldest first."""


class Fit(Struct, frozen=True, gc=False):
    """What one version of a model's profile has shown about how much it takes."""

    model: e.Version | None = None
    density: float = tokens.USUAL_DENSITY
    overflowed_at: int | None = None


class Prompt(Struct, frozen=True, gc=False):
    """One of the owner's messages, and how things stood before it."""

    message: e.MessageAdded
    after_version: int
    context: Context


class Thread(Struct, frozen=True, gc=False):
    id: UUID
    owner_id: UUID
    model_id: UUID | None = None
    title: e.ThreadRenamed = e.ThreadRenamed()
    filing: e.ThreadFiled = e.ThreadFiled(pinned=False, favourite=False, archived=False)
    agent_id: UUID | None = None
    tier: e.Tier | None = None
    deleted: bool = False
    run: Run | None = None
    last_exit: e.RunEnded | None = None
    crashes: int = 0
    """Runs interrupted since the last completed step."""
    turn: Turn = Turn()
    achieved: frozenset[e.Risk] = frozenset()
    """The kinds of tool that succeeded since the owner's latest message."""
    has_read: bool = False
    effects: Effects = Effects()
    context: Context = Context()
    fit: Fit = Fit()
    prompts: "List[Prompt]" = List()
    """Newest first."""
    before_run: tuple[int, Context] | None = None
    """The version and the context from before the notes of a message that is about to be added."""
    sends: "HashTrieMap[str, Run]" = HashTrieMap()
    """The run that each idempotency key started."""
    uploads: "HashTrieMap[str, e.FileEvent]" = HashTrieMap()
    artifacts: "HashTrieMap[str, e.FileEvent]" = HashTrieMap()
    archived_files: frozenset[UUID] = frozenset()


class Command(Protocol):
    def decide(self, thread: Thread) -> list[Event]:
        """The events that follow from this command, or a `Refusal`."""
