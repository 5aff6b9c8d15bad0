"""A change to a stream while it is being decided, and its form for the writer."""

from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from uuid import UUID

from msgspec import json

from app.log.chain import link
from app.log.mapper import EventMapper
from app.log.writer import StreamChange
from domain.events import Event, Record, StreamErased
from domain.thread.drafts import Piece
from domain.thread.events import ModelAnswered, Purpose

if TYPE_CHECKING:
    from app.log.stream import Stream

S = TypeVar("S")
T = TypeVar("T")


class Change(Generic[S]):
    """Holds nothing durable: if the append conflicts, it is dropped and decided again."""

    def __init__(self, stream: "Stream[S]", at: datetime, actor_id: UUID | None) -> None:
        self.stream = stream
        self.state = stream.state
        self.at = at
        self.actor_id = actor_id
        self.records: list[Record] = []
        self.piece: Piece | None = None
        self.secrets: dict[str, str | None] = {}
        """Stored beside the log, in the same commit. None removes a secret."""
        self.others: list[Change[Any]] = []
        self.closes_draft = False
        self.erases = False
        self.base = stream.head
        self.mapper = stream.mapper

    @property
    def version(self) -> int:
        return self.base.version + len(self.records)

    def add(self, *events: Event) -> None:
        for event in events:
            assert not (self.erases or self.stream.erased), "nothing follows an erasure"
            record = Record(self.stream.id, self.version + 1, self.at, self.actor_id, event)
            self.state = self.stream.evolve(self.state, record)
            self.records.append(record)
            self.closes_draft |= isinstance(event, ModelAnswered) and event.purpose is Purpose.REPLY
            self.erases |= isinstance(event, StreamErased)

    def also(self, stream: "Stream[T]") -> "Change[T]":
        """A change to another stream, which is stored with this one or not at all."""
        for other in self.others:
            if other.stream is stream:
                return other
        self.others.append(other := Change(stream, self.at, self.actor_id))
        return other

    def seal(self) -> StreamChange:
        stream_id, new_key = self.stream.id, None
        if self.base.version == 0:
            cipher, new_key = self.stream.log.keys.master.new_stream_key(stream_id)
            self.mapper = EventMapper(cipher)
        events, digest = [], self.base.hash
        for record in self.records:
            stored = self.mapper.to_stored_event(record)
            digest = link(digest, stream_id, stored.originator_version, stored.topic, stored.state)
            events.append((stored.topic, stored.state, digest))
        return StreamChange(
            stream_id,
            self.base.version,
            self.base.hash,
            events,
            new_key,
            self.erases,
            self.base.draft_length if self.piece or self.closes_draft else None,
            self._sealed(json.encode(self.piece)) if self.piece else None,
            [(name, self._sealed(text.encode()) if text else None) for name, text in self.secrets.items()],
        )

    def _sealed(self, data: bytes) -> bytes:
        assert self.mapper.cipher, "an erased stream takes no content"
        return self.mapper.cipher.encrypt(data)
