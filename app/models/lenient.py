"""Reads JSON from models, which may hold half a surrogate pair, a broken byte, or a number as a string."""

import json
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


def decode(decoder: msgspec.json.Decoder[T], data: bytes) -> T:
    """Strings in the result may hold surrogates: `mend` them. Raises ValueError if it is no such JSON."""
    try:
        try:
            return decoder.decode(data)
        except ValueError:
            value: T = msgspec.convert(json.loads(data.decode(errors="replace")), decoder.type, strict=False)
            return value
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def as_text(arguments: Any) -> str:
    """Some servers send a call's arguments as an object, and others as its JSON."""
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def mend(text: str) -> str:
    """Joins surrogate pairs, and replaces each lone half with U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def mend_all(value: Any, depth: int = 64) -> Any:
    """Mends every string in a JSON value. Raises ValueError if it is nested more than `depth` deep."""
    if isinstance(value, str):
        return mend(value)
    if not isinstance(value, dict | list):
        return value
    if depth == 0:
        raise ValueError("it is nested too deeply")
    if isinstance(value, list):
        return [mend_all(item, depth - 1) for item in value]
    return {mend(key): mend_all(item, depth - 1) for key, item in value.items()}
