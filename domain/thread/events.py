"""The events of a thread's stream."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal
from uuid import UUID

from msgspec import Struct

from domain.events import Code, Event
from domain.models.charges import Charge, Tariff
from domain.models.requests import Image, Segment

Tier = Literal["fast", "premium"]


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


class Purpose(StrEnum):
    """Why a model was called. Only a reply, or a fork's copy of one, is part of the conversation."""

    REPLY = "reply"
    COPY = "copy"
    SUMMARY = "summary"
    TITLE = "title"
    TRANSCRIPTION = "transcription"


class CallStatus(StrEnum):
    """How a model call ended."""

    OK = "ok"
    TRUNCATED = "truncated"
    ERROR = "error"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"


class Remedy(StrEnum):
    """What may help after a call has failed."""

    RETRY = "retry"
    FALL_BACK = "fall_back"
    COMPACT = "compact"


class Downgrade(StrEnum):
    """Why a call went to another model than the one that was wanted."""

    UNAVAILABLE = "unavailable"
    NO_IMAGES = "no_images"
    CIRCUIT_OPEN = "circuit_open"
    FAILED = "failed"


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


class Version(Struct, frozen=True, gc=False, array_like=True):
    """One version of another stream, such as a template or a memory."""

    id: UUID
    version: int


class Part(Struct, frozen=True, gc=False, array_like=True):
    """A stretch of a reply. Text and reasoning may alternate."""

    kind: Literal["text", "reasoning"]
    text: str


class ToolCall(Struct, frozen=True, gc=False):
    id: UUID
    name: str
    arguments: str = "{}"
    """Always a JSON object. It is empty if the call has a flaw."""
    flaw: Literal["malformed", "cut"] | None = None
    unparsed: str = ""
    provider_id: str = ""
    provider_data: dict[str, Any] | None = None
    masked_arguments: str | None = None


class PastCall(Struct, frozen=True, gc=False):
    """A call that took effect, or may have."""

    id: UUID
    tool: Code
    status: ToolStatus
    arguments: str
    """As JSON, cut short if they are long."""
    digest: str


class Step(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    text: str
    status: Literal["pending", "in_progress", "done"] = "pending"


class Content(Struct, frozen=True, gc=False):
    """Where a file's bytes are, and what a model can read of it."""

    blob: Code
    size: int
    media_type: Code
    characters: int = 0
    text_blobs: tuple[Code, ...] = ()
    """The text in UTF-8, cut every `TEXT_BLOB_CHARACTERS`, so that reading a part costs only that part."""
    image: Image | None = None

    def blobs(self) -> tuple[Code, ...]:
        return tuple({self.blob, *self.text_blobs, *([self.image.blob] if self.image else [])})


TEXT_BLOB_CHARACTERS = 1_000_000


class Attachment(Struct, frozen=True, gc=False):
    id: UUID
    name: str
    image: Image | None = None


class Usage(Struct, frozen=True, gc=False, omit_defaults=True):
    """Tokens as the provider counted them. Cached ones are part of the input."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None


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


class ModelReplaced(Event, frozen=True):
    """The run's next calls go to another model than the one that was wanted, and its owner is told."""

    topic = "model.replaced.v1"

    wanted_id: UUID | None
    model_id: UUID
    reason: Downgrade
    hint: str = ""


class AgentChosen(Event, frozen=True):
    topic = "agent.chosen.v1"

    agent_id: UUID | None


class ThreadDeleted(Event, frozen=True):
    """Its owner no longer sees it. Auditors do, until it is erased."""

    topic = "thread.deleted.v1"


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


class ModelCalled(Event, frozen=True):
    """Recorded before the request is sent. `digest` is its SHA-256, in hex."""

    topic = "model.called.v1"

    call_id: UUID
    run_id: UUID | None
    model_id: UUID
    model_version: int
    conversation_start: int
    """Where in the request the conversation's messages begin, so that the next request can refer to them."""
    conversation_size: int
    conversation_digest: str = ""
    digest: str = ""
    segments: tuple[Segment, ...] = ()
    purpose: Purpose = Purpose.REPLY
    image_blobs: tuple[Code, ...] = ()
    """The pictures that its fresh segments refer to."""
    weight: int = 0
    """The request's size in bytes, with a fixed size for each picture. Usage is measured against it."""
    tariff: Tariff | None = None
    downgrade: Downgrade | None = None
    opens_run: bool = False

    def blobs(self) -> tuple[Code, ...]:
        return self.image_blobs


class ModelAnswered(Event, frozen=True):
    """The outcome of a model call. If it said anything, it is also a message, whose id is the call's."""

    topic = "model.answered.v1"

    call_id: UUID
    called_at: int
    """The version of the `ModelCalled`. The reply's text has its place among the frames there."""
    status: CallStatus
    spoke: bool
    usage: Usage = Usage()
    first_token_ms: int | None = None
    duration_ms: int | None = None
    thought_aloud: int = 0
    """This many characters were shown as text before a lone `</think>` revealed them as reasoning."""
    error_code: Code | None = None
    error_message: str = ""
    parts: tuple[Part, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    provider_data: dict[str, Any] | None = None
    purpose: Purpose = Purpose.REPLY
    original: tuple[str, str] | None = None
    """The text and the reasoning as the model wrote them, if masking made `parts` differ."""
    charge: Charge | None = None
    remedy: Remedy | None = None
    retry_at: datetime | None = None

    def unmasked(self) -> tuple[str, str]:
        return self.original or text_and_reasoning(self.parts, self.thought_aloud)


class ToolSent(Event, frozen=True):
    """Recorded before a call goes to another system. Unless it is read-only, the thread has had an outside effect."""

    topic = "tool.sent.v1"

    call_id: UUID
    tool: Code
    read_only: bool
    arguments: str = "{}"


class EffectsInherited(Event, frozen=True):
    """A fork takes over what its source knows of outside calls."""

    topic = "effects.inherited.v1"

    in_doubt: tuple[Code, ...]
    calls: tuple[PastCall, ...] = ()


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


class FileEvent(Event, frozen=True):
    """Uploads and artifacts share one namespace, in which an artifact hides an upload."""

    file_id: UUID
    version: int
    content: Content
    name: str = ""
    opening: str = ""
    """The first words of the text, for the workspace index."""

    def blobs(self) -> tuple[Code, ...]:
        return self.content.blobs()


class FileUploaded(FileEvent, frozen=True):
    topic = "file.uploaded.v1"


class ArtifactWritten(FileEvent, frozen=True):
    topic = "artifact.written.v1"


class FileArchived(Event, frozen=True):
    topic = "file.archived.v1"

    file_id: UUID
    archived: bool


class FileRemoved(Event, frozen=True):
    """Its owner and the agent no longer see any version. Auditors do, until the thread is erased."""

    topic = "file.removed.v1"

    file_id: UUID


def text_and_reasoning(parts: Iterable[Part], thought_aloud: int = 0) -> tuple[str, str]:
    joined: dict[str, list[str]] = {"text": [], "reasoning": []}
    for part in parts:
        joined[part.kind].append(part.text)
    text = "".join(joined["text"])
    return text[thought_aloud:], "".join(joined["reasoning"]) + text[:thought_aloud]
