"""The events of a thread's stream."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, Literal
from uuid import UUID

from msgspec import Struct

from domain.events import Code, Event
from domain.requests import Segment


class Trigger(StrEnum):
    USER_INPUT = "user_input"
    RECOVERY = "recovery"


class ExitReason(StrEnum):
    NORMAL = "normal"
    CANCELLED = "cancelled"
    MAX_TURNS = "max_turns"
    INTERRUPTED = "interrupted"
    ERROR = "error"


class CallStatus(StrEnum):
    """How a model call ended."""

    OK = "ok"
    TRUNCATED = "truncated"
    ERROR = "error"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"


class ToolStatus(StrEnum):
    OK = "ok"
    ERROR = "error"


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


class Usage(Struct, frozen=True, gc=False):
    """Tokens as the provider counted them. Cached ones are part of the input."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None


class ThreadCreated(Event, frozen=True):
    topic = "thread.created.v1"

    owner_id: UUID
    model_id: UUID | None
    title: str = ""


class ThreadRenamed(Event, frozen=True):
    topic = "thread.renamed.v1"

    title: str = ""


class ModelChosen(Event, frozen=True):
    topic = "model.chosen.v1"

    model_id: UUID | None


class ThreadDeleted(Event, frozen=True):
    """Its owner no longer sees it. Auditors do, until it is erased."""

    topic = "thread.deleted.v1"


class RunStarted(Event, frozen=True):
    topic = "run.started.v1"

    run_id: UUID
    trigger: Trigger
    node: int
    user_id: UUID
    department_id: UUID | None
    idempotency_key: str | None = None


class RunEnded(Event, frozen=True):
    topic = "run.ended.v1"

    run_id: UUID
    exit_reason: ExitReason
    error_code: Code | None = None
    error_message: str = ""


class MessageAdded(Event, frozen=True):
    """The owner said something."""

    topic = "message.added.v1"

    message_id: UUID
    text: str = ""


class NoteAdded(Event, frozen=True):
    """The workspace told the model something. The transcript leaves notes out."""

    topic = "note.added.v1"

    subject: Code
    text: str = ""


class ModelCalled(Event, frozen=True):
    """Recorded before the request is sent. The digests are SHA-256, in hex."""

    topic = "model.called.v1"

    call_id: UUID
    run_id: UUID
    model_id: UUID
    model_version: int
    conversation_start: int
    """Where in the request the conversation's messages begin, so that the next request can refer to them."""
    conversation_size: int
    conversation_digest: str = ""
    digest: str = ""
    segments: tuple[Segment, ...] = ()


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


class ToolAnswered(Event, frozen=True):
    topic = "tool.answered.v1"

    call_id: UUID
    tool: Code | None
    """None if the model named a tool that does not exist, or if the call never reached the dispatcher."""
    status: ToolStatus
    text: str = ""


class ArtifactWritten(Event, frozen=True):
    topic = "artifact.written.v1"

    artifact_id: UUID
    version: int
    blob: Code
    size: int
    name: str = ""


def text_and_reasoning(parts: Iterable[Part], thought_aloud: int = 0) -> tuple[str, str]:
    joined: dict[str, list[str]] = {"text": [], "reasoning": []}
    for part in parts:
        joined[part.kind].append(part.text)
    text = "".join(joined["text"])
    return text[thought_aloud:], "".join(joined["reasoning"]) + text[:thought_aloud]
