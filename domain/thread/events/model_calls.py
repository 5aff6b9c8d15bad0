"""Calls to a model, and their outcomes."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal
from uuid import UUID

from msgspec import Struct

from domain.events import Code, Event
from domain.models.charges import Charge, Tariff
from domain.models.requests import Segment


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


class Usage(Struct, frozen=True, gc=False, omit_defaults=True):
    """Tokens as the provider counted them. Cached ones are part of the input."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None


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


class ModelReplaced(Event, frozen=True):
    """The run's next calls go to another model than the one that was wanted, and its owner is told."""

    topic = "model.replaced.v1"

    wanted_id: UUID | None
    model_id: UUID
    reason: Downgrade
    hint: str = ""


def text_and_reasoning(parts: Iterable[Part], thought_aloud: int = 0) -> tuple[str, str]:
    joined: dict[str, list[str]] = {"text": [], "reasoning": []}
    for part in parts:
        joined[part.kind].append(part.text)
    text = "".join(joined["text"])
    return text[thought_aloud:], "".join(joined["reasoning"]) + text[:thought_aloud]
