"""Writes a chat completions request."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import json

from app.models.adapter import ToolSpec
from domain.configuration import Item
from domain.models import Model
from domain.thread.events import ToolCall
from domain.thread.history import AssistantMessage, Message, ToolMessage, UserMessage

_PATH = "/chat/completions"


def address(model: Model) -> tuple[str, dict[str, str]]:
    base, mark, query = model.base_url.strip().partition("?")
    headers = {"authorization": f"Bearer {model.api_key.strip()}"} if model.api_key else {}
    return base.rstrip("/").removesuffix(_PATH) + _PATH + mark + query, headers


def frame(model: Model, system: str, tools: Sequence[ToolSpec]) -> tuple[bytes, bytes]:
    body: dict[str, Any] = {"model": model.model, "stream": True, "stream_options": {"include_usage": True}}
    if model.max_output_tokens:
        body["max_tokens"] = model.max_output_tokens
    if tools:
        body["tools"] = [{"type": "function", "function": tool._asdict()} for tool in tools]
    body["messages"] = [{"role": "system", "content": system}]
    return json.encode(body)[:-2] + b",", b"]}"


def encode(model: Item[Model], messages: Sequence[Message]) -> bytes:
    encoded: list[dict[str, Any]] = []
    for message in messages:
        match message:
            case UserMessage() if encoded and encoded[-1]["role"] == "user":
                encoded[-1]["content"] += "\n\n" + message.text
            case UserMessage():
                encoded.append({"role": "user", "content": message.text})
            case AssistantMessage():
                encoded.append(_assistant(message, own=message.model_id == model.id))
            case ToolMessage():
                call_id = _call_id(message.call, own=message.model_id == model.id)
                text = f"Error: {message.text}" if message.failed else message.text or "(empty)"
                encoded.append({"role": "tool", "tool_call_id": call_id, "content": text})
    return json.encode(encoded)[1:-1]


def _assistant(message: AssistantMessage, *, own: bool) -> dict[str, Any]:
    encoded: dict[str, Any] = {"role": "assistant", "content": message.text}
    if message.tool_calls:
        encoded["tool_calls"] = [_call(call, own=own) for call in message.tool_calls]
        data = (message.provider_data or {}) if own else {}
        # DeepSeek and Kimi refuse a tool call that comes back without its reasoning, even an empty one.
        if name := data.get("reasoning_field"):
            encoded[name] = message.reasoning
        if details := data.get("reasoning_details"):
            encoded["reasoning_details"] = details
    return encoded


def _call(call: ToolCall, *, own: bool) -> dict[str, Any]:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name[:64]) or "unnamed"
    function = {"name": name, "arguments": call.arguments}
    extra = (call.provider_data or {}) if own else {}
    return {"id": _call_id(call, own=own), "type": "function", "function": function, **extra}


def _call_id(call: ToolCall, *, own: bool) -> str:
    """Nine letters and digits suit every provider. The one that made a call gets its own id back."""
    return (own and call.provider_id) or call.id.hex[-9:]
