"""What all events share.

A field is stored in the clear only if its type cannot hold free text: ids, enums, numbers, times and
`Code`. Every other field is sealed with the stream's key, and needs a default, which is what it reads as
once the key is destroyed.
"""

from datetime import datetime
from typing import ClassVar, NewType
from uuid import UUID

from msgspec import Struct

Code = NewType("Code", str)
"""A name from Lobster's own vocabulary, or a digest of ciphertext. Never a person's or a model's text."""


class Event(Struct, frozen=True, gc=False):
    topic: ClassVar[str]

    def upcast(self) -> "Event":
        """This event in today's shape. A superseded version stays defined, and overrides this."""
        return self

    def blobs(self) -> tuple[Code, ...]:
        """The blobs of this stream that the event refers to. They are named in its clear part."""
        blob: Code | None = getattr(self, "blob", None)
        return (blob,) if blob else ()


class Record(Struct, frozen=True, gc=False):
    """An event at its place in a stream. The first two names are those of `eventsourcing`."""

    originator_id: UUID
    originator_version: int
    at: datetime
    actor_id: UUID | None
    event: Event


class StreamErased(Event, frozen=True):
    """The stream's key was destroyed in the same commit. Nothing may follow."""

    topic = "stream.erased.v1"
