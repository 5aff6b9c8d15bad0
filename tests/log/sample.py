"""Makes an event of any topic with every field filled. Run it to add the samples that are missing."""

import json
from base64 import b64encode
from datetime import UTC, date, datetime
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin
from uuid import UUID

from eventsourcing.cryptography import AESCipher
from msgspec import Struct, structs, to_builtins

from app.log.chain import link
from app.log.mapper import LAYOUTS, EventMapper
from domain.events import Code, Record
from domain.topics import EVENT_TYPES

SAMPLES = Path(__file__).with_name("samples")
STREAM_ID = UUID("5a3b1c9e-0000-4000-8000-000000000000")
MAPPER = EventMapper(AESCipher({"CIPHER_KEY": b64encode(bytes(range(32))).decode()}))
SECRET = "机密 text"
AT = datetime(2027, 1, 4, 9, tzinfo=UTC)
_VALUES = {
    str: SECRET,
    Any: SECRET,
    bytes: SECRET.encode(),
    Code: "code",
    int: 7,
    float: 0.5,
    bool: True,
    UUID: STREAM_ID,
    datetime: AT,
    date: AT.date(),
}


def _alternatives(kind):
    return [one for one in get_args(kind) if one is not NoneType] if get_origin(kind) in (Union, UnionType) else [kind]


def _value(kind):
    kind = _alternatives(kind)[0]
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _value(arguments[0])
    if origin is Literal:
        return arguments[0]
    if origin is dict:
        return {_value(arguments[0]): _value(arguments[1])}
    if origin is tuple and Ellipsis not in arguments:
        return tuple(map(_value, arguments))
    if origin:
        return origin(map(_value, _alternatives(arguments[0])))
    if kind in _VALUES:
        return _VALUES[kind]
    if issubclass(kind, Enum):
        return next(iter(kind))
    assert issubclass(kind, Struct), kind
    return kind(**{field.name: _value(field.type) for field in structs.fields(kind)})


def filled(topic):
    return _value(next(kind for kind in EVENT_TYPES if kind.topic == topic))


def stored(event):
    return MAPPER.to_stored_event(Record(STREAM_ID, 1, AT, STREAM_ID, event)).state


if __name__ == "__main__":
    for topic in (kind.topic for kind in EVENT_TYPES):
        if not (file := SAMPLES / f"{topic}.json").exists():
            state = stored(event := filled(topic))
            digest = link(None, STREAM_ID, 1, topic, state).hex()
            sample = {"state": b64encode(state).decode(), "hash": digest, "fields": to_builtins(event)}
            sample["left_out"] = LAYOUTS[topic].empty
            file.write_text(json.dumps(sample, ensure_ascii=False) + "\n")
