"""Composes a thread's next model request, encoding and hashing only what is new."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from typing import Protocol, Self
from uuid import UUID

from msgspec import Struct

from domain.events import Code
from domain.models.requests import Fresh, Segment, Shared, expanded
from domain.models.tokens import PICTURE_BYTES
from domain.thread.history import History, Message, Sent, latest, messages, since_sent

Pictures = Mapping[Code, bytes]


class _Hash(Protocol):
    def update(self, data: bytes, /) -> None: ...
    def hexdigest(self) -> str: ...
    def copy(self) -> Self: ...


class Envelope(Struct, frozen=True):
    """How one model is addressed. A body is `head`, the encoded messages with commas between, and `tail`."""

    model_id: UUID
    model_version: int
    head_id: UUID
    head: bytes
    tail: bytes
    encode: Callable[[Sequence[Message]], bytes]
    owner_id: UUID | None = None
    """Whose own text the head holds."""


class Conversation(Struct, frozen=True, gc=False):
    """Encoded messages, with running hashes of them alone and of them behind the head."""

    envelope: Envelope
    data: bytes
    alone: _Hash
    behind_head: _Hash
    picture_count: int = 0

    @classmethod
    def empty(cls, envelope: Envelope) -> "Conversation":
        return cls(envelope, b"", sha256(), sha256(envelope.head))

    @property
    def digest(self) -> str:
        """It only tells two renderings apart, for which 96 bits are plenty."""
        return self.alone.hexdigest()[:24]

    def extended(self, more: Sequence[Message], pictures: Pictures) -> "Conversation":
        if not more:
            return self
        added = (b"," if self.data else b"") + self.envelope.encode(more)
        alone, behind_head = self.alone.copy(), self.behind_head.copy()
        alone.update(added)
        behind_head.update(expanded(added, pictures))
        return Conversation(
            self.envelope, self.data + added, alone, behind_head, self.picture_count + added.count(0) // 2
        )


class Request(Struct, frozen=True, gc=False):
    conversation: Conversation
    segments: tuple[Segment, ...]
    pictures: Pictures

    @property
    def envelope(self) -> Envelope:
        return self.conversation.envelope

    def body(self) -> bytes:
        return expanded(b"".join((self.envelope.head, self.conversation.data, self.envelope.tail)), self.pictures)

    def weight(self) -> int:
        """Its size as a model's window feels it, in bytes."""
        conversation = self.conversation
        return len(self.envelope.head) + len(conversation.data) + PICTURE_BYTES * conversation.picture_count

    def digest(self) -> str:
        whole = self.conversation.behind_head.copy()
        whole.update(self.envelope.tail)
        return whole.hexdigest()


def compose(envelope: Envelope, history: History, pictures: Pictures, previous: Request | None = None) -> Request:
    """`previous` only saves work: the request is the same without it. May raise `PicturesNeeded`."""
    unsent, before = since_sent(history, envelope.model_id)
    segments: list[Segment] = [Shared(envelope.head_id)]
    recorded = 0
    mark = latest(before)
    digest = mark.digest if isinstance(mark, Sent) else None
    if previous and previous.envelope == envelope and previous.conversation.digest == digest:
        sent = previous.conversation
    else:
        sent = Conversation.empty(envelope).extended(messages(before), pictures)
    # The digests differ if a changed profile, or newer code, renders the old messages in another way.
    if isinstance(mark, Sent) and sent.digest == digest:
        segments.append(mark.conversation)
        recorded = len(sent.data)
    conversation = sent.extended(unsent, pictures)
    segments.append(Fresh((conversation.data[recorded:] + envelope.tail).decode()))
    return Request(conversation, tuple(segments), pictures)
