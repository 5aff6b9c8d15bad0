"""All that stays the same from one request to the next: the address, and the body around the messages."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any, NamedTuple
from uuid import UUID

import httpx
from msgspec import json
from multidict import CIMultiDict
from yarl import URL

from app.models import anthropic, ollama, openai, openai_responses, prompted
from app.models.adapter import Adapter, Json, ToolSpec
from app.models.sendable import sendable
from domain.addresses import header_fields
from domain.configuration import Item
from domain.models.profiles import Model, WireProtocol
from domain.thread.composition import Envelope
from domain.thread.history import Message

ADAPTERS: dict[WireProtocol, Adapter] = {
    "openai": openai.ADAPTER,
    "anthropic": anthropic.ADAPTER,
    "ollama": ollama.ADAPTER,
    "openai_responses": openai_responses.ADAPTER,
}

_HEADERS = {"content-type": "application/json", "user-agent": "Lobster"}
_TRANSPORTS_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "accept-encoding"}
_SHORTEST_SECRET = 4


class Endpoint(NamedTuple):
    model: Model
    envelope: Envelope
    url: URL
    headers: CIMultiDict[str]
    tools: tuple[ToolSpec, ...]
    origin: str
    """Names all that opaque data in a reply depends on. It goes back only to an endpoint of the same origin."""


def build(item: Item[Model], system: str, tools: Sequence[ToolSpec], head_id: Callable[[bytes], UUID]) -> Endpoint:
    model, adapter = item.value, ADAPTERS[item.value.protocol]
    if tools and not model.tools:
        system += prompted.lesson(tool._asdict() for tool in tools)
    head = _head(model, adapter.fields(model, system, tools if model.tools else ()))
    prefix = (head, model.images, model.tools) if adapter.bound_to_head else None
    origin = sha256(json.encode([model.protocol, model.model, prefix])).hexdigest()[:12]
    user_may_follow_tool = adapter.user_may_follow_tool or model.quirks.user_may_follow_tool

    def encode(messages: Sequence[Message]) -> bytes:
        fitted = sendable(item, origin, messages, user_may_follow_tool=user_may_follow_tool)
        return json.encode(adapter.encode(model, fitted))[1:-1]

    envelope = Envelope(item.id, item.version, head_id(head), head, b"]}", encode)
    headers = headers_for(model, "text/event-stream" if model.streaming else "application/json")
    return Endpoint(model, envelope, url_for(model, adapter.chat_path), headers, tuple(tools), origin)


def url_for(model: Model, path: str) -> URL:
    base, _, query = model.base_url.strip().partition("?")
    address = base.rstrip("/").removesuffix(ADAPTERS[model.protocol].chat_path) + path
    whole = httpx.URL(f"{address}{'&' if '?' in path else '?'}{query}" if query else address)
    return URL(str(whole), encoded=True)  # yarl would undo escapes, such as those of a signature


def headers_for(model: Model, accept: str) -> CIMultiDict[str]:
    headers = _HEADERS | {"accept": accept} | ADAPTERS[model.protocol].headers(model)
    return CIMultiDict(headers | _extra_headers(model))


def secrets_of(model: Model) -> list[str | None]:
    """A provider may quote a header's value without its scheme, such as `Bearer`."""
    values = [part for value in _extra_headers(model).values() for part in (value, value.rpartition(" ")[2])]
    return [model.api_key, *(value for value in values if len(value) >= _SHORTEST_SECRET)]


def _extra_headers(model: Model) -> dict[str, str]:
    headers = header_fields((model.extra_headers or "").splitlines())
    return {name: value for name, value in headers.items() if name not in _TRANSPORTS_HEADERS}


def _head(model: Model, fields: Json) -> bytes:
    """The body up to where the next message would go."""
    name, first = fields.popitem()
    body = _patched({"model": model.model, "stream": model.streaming, **fields}, model.extra_body)
    return json.encode(body | {name: first})[:-2] + (b"," if first else b"")


def _patched(value: Any, patch: Any) -> Any:
    """A JSON merge patch (RFC 7396)."""
    if not isinstance(patch, dict):
        return patch
    result = dict(value) if isinstance(value, dict) else {}
    for name, change in patch.items():
        if change is None:
            result.pop(name, None)
        else:
            result[name] = _patched(result.get(name), change)
    return result
