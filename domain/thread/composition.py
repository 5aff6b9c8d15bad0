"""Composes a thread's next model request, encoding and hashing only what is new."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Protocol, Self
from uuid import UUID

from msgspec import Struct

from domain.requests import Fresh, Segment, Shared
from domain.thread.history import History, Message, Sent, latest, messages, since_sent


class _Hash(Protocol):
    def update(self, data: bytes, /) -> None: ...
    def hexdigest(self) -> str: ...
    def copy(self) -> Self: ...


class Envelope(Struct, frozen=True, eq=False):
    """How one model is addressed. A body is `head`, the encoded messages with commas between, and `tail`."""

    model_id: UUID
    model_version: int
    head_id: UUID
    head: bytes
    tail: bytes
    encode: Callable[[Sequence[Message]], bytes]


class Conversation(Struct, frozen=True, gc=False):
    """Encoded messages, with running hashes of them alone and of them behind the head."""

    envelope: Envelope
    data: bytes
    alone: _Hash
    behind_head: _Hash

    @classmethod
    def empty(cls, envelope: Envelope) -> "Conversation":
        return cls(envelope, b"", sha256(), sha256(envelope.head))

    def extended(self, more: Sequence[Message]) -> "Conversation":
        if not more:
            return self
        added = (b"," if self.data else b"") + self.envelope.encode(more)
        alone, behind_head = self.alone.copy(), self.behind_head.copy()
        alone.update(added)
        behind_head.update(added)
        return Conversation(self.envelope, self.data + added, alone, behind_head)


class Request(Struct, frozen=True, gc=False):
    conversation: Conversation
    segments: tuple[Segment, ...]

    @property
    def envelope(self) -> Envelope:
        return self.conversation.envelope

    def body(self) -> bytes:
        return b"".join((self.envelope.head, self.conversation.data, self.envelope.tail))

    def digest(self) -> str:
        whole = self.conversation.behind_head.copy()
        whole.update(self.envelope.tail)
        return whole.hexdigest()


def compose(envelope: Envelope, history: History, previous: Request | None = None) -> Request:
    """`previous` only saves work: the request is the same without it."""
    unsent, before = since_sent(history, envelope.model_id)
    segments: list[Segment] = [Shared(envelope.head_id)]
    recorded = 0
    mark = latest(before)
    digest = mark.digest if isinstance(mark, Sent) else None
    if previous and previous.envelope is envelope and previous.conversation.alone.hexdigest() == digest:
        sent = previous.conversation
    else:
        sent = Conversation.empty(envelope).extended(messages(before))
    # The digests differ if a changed profile, or newer code, renders the old messages in another way.
    if isinstance(mark, Sent) and sent.alone.hexdigest() == digest:
        segments.append(mark.conversation)
        recorded = len(sent.data)
    conversation = sent.extended(unsent)
    segments.append(Fresh((conversation.data[recorded:] + envelope.tail).decode()))
    return Request(conversation, tuple(segments))
