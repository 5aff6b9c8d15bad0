"""Converts between records and the rows of `events`, sealing every field that could hold free text."""

import os
from collections.abc import Callable
from datetime import date, datetime
from enum import Enum
from hashlib import sha256
from itertools import repeat
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin
from uuid import UUID

from eventsourcing.persistence import Cipher, Mapper, StoredEvent, Transcoder
from msgspec import NODEFAULT, UNSET, Struct, defstruct, json, structs

from app.log.chain import SALT_BYTES, State, parts_of
from domain.events import Code, Event, Record
from domain.topics import EVENT_TYPES

_CLEAR_TYPES = (UUID, int, float, bool, date, datetime, NoneType, Code, Ellipsis)
_EMPTY: tuple[object, ...] = (None, 0, "", (), {})


def _is_clear(annotation: Any) -> bool:
    origin = get_origin(annotation)
    if origin in (Union, UnionType, tuple):
        return all(map(_is_clear, get_args(annotation)))
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        return all(_is_clear(field.type) for field in structs.fields(annotation))
    is_enum = origin is Literal or (isinstance(annotation, type) and issubclass(annotation, Enum))
    return is_enum or annotation in _CLEAR_TYPES


class _Stamp(Struct, gc=False):
    at: datetime
    actor_id: UUID | None = None


class Layout:
    """Which fields of one kind of event are clear, and which are sealed."""

    def __init__(self, kind: type[Event]) -> None:
        fields = structs.fields(kind)
        self.clear = [field.name for field in fields if _is_clear(field.type)]
        self.sealed = [field.name for field in fields if field.name not in self.clear]
        self.empty = {field.name: default for field in fields if (default := _default(field)) in _EMPTY}
        """The fields that are left out when they are empty, and what they then read as."""
        self.encode_clear = self._encoder(self.clear, (("at", datetime, UNSET), ("actor_id", UUID, None)))
        self.encode_sealed = self._encoder(self.sealed)
        self.decode = json.Decoder(kind).decode
        assert not any(field.required for field in fields if field.name in self.sealed), kind
        assert not set(_Stamp.__struct_fields__) & set(kind.__struct_fields__), kind

    def _encoder(self, names: list[str], stamp: tuple[tuple[str, Any, Any], ...] = ()) -> Callable[..., bytes]:
        """Takes the event, and then the values of `stamp`. A field that has no empty default is never left out."""
        fields = [*stamp, *((name, Any, self.empty.get(name, UNSET)) for name in names)]
        part = defstruct("Part", fields, omit_defaults=True, gc=False)
        return lambda event, *first: json.encode(part(*first, *map(getattr, repeat(event), names)))


def _default(field: structs.FieldInfo) -> Any:
    return field.default if field.default_factory is NODEFAULT else field.default_factory()


LAYOUTS = {kind.topic: Layout(kind) for kind in EVENT_TYPES}
assert len(LAYOUTS) == len(EVENT_TYPES), "two kinds of event share a topic"
_decode_stamp = json.Decoder(_Stamp).decode


class _Json(Transcoder):
    def encode(self, obj: Any) -> bytes:
        return json.encode(obj)

    def decode(self, data: bytes) -> Any:
        return json.decode(data)


class EventMapper(Mapper[UUID]):
    """The mapper of one stream. Without a cipher it reads clear parts, and sealed fields are empty."""

    def __init__(self, cipher: Cipher | None = None) -> None:
        super().__init__(_Json(), cipher=cipher)

    def to_stored_event(self, domain_event: Record) -> StoredEvent:  # type: ignore[override]
        record, event = domain_event, domain_event.event
        layout = LAYOUTS[event.topic]
        clear = layout.encode_clear(event, record.at, record.actor_id)
        if (sealed := layout.encode_sealed(event)) != b"{}":
            assert self.cipher, "an erased stream takes no content"
            salted = os.urandom(SALT_BYTES) + sealed
            state = State(clear, sha256(salted).digest(), self.cipher.encrypt(salted))
        else:
            state = State(clear)
        return StoredEvent(record.originator_id, record.originator_version, event.topic, state.join())

    def to_domain_event(self, stored_event: StoredEvent) -> Record:
        stream_id = stored_event.originator_id
        assert isinstance(stream_id, UUID)
        return self.read(stream_id, stored_event.originator_version, stored_event.topic, stored_event.state)

    def read(self, stream_id: UUID, version: int, topic: str, state: bytes) -> Record:
        clear, _, ciphertext = parts_of(state)
        fields = clear
        if ciphertext and self.cipher:  # two JSON objects become one
            fields = b"%b,%b" % (clear[:-1], self.cipher.decrypt(ciphertext)[SALT_BYTES + 1 :])
        stamp = _decode_stamp(clear)
        return Record(stream_id, version, stamp.at, stamp.actor_id, LAYOUTS[topic].decode(fields).upcast())


KEYLESS = EventMapper()
