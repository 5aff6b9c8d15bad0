"""Writes a Messages request."""

import re
from collections.abc import Sequence

from msgspec import Raw

from app.models.adapter import Json, ToolSpec
from app.models.blocks import in_order
from domain.models.profiles import Model
from domain.thread.events import ToolCall
from domain.thread.history import AssistantMessage, Message, ToolMessage, UserMessage

_DEFAULT_OUTPUT_TOKENS = 8192  # the protocol demands a limit
_CACHE = {"cache_control": {"type": "ephemeral"}}
_UNSAFE_IN_ID = re.compile(r"[^A-Za-z0-9_-]")


def headers(model: Model) -> dict[str, str]:
    result = {"anthropic-version": "2023-06-01"}
    if model.api_key:
        result["x-api-key"] = model.api_key.strip()
    if model.quirks.drop_unbound_thinking:
        result["anthropic-beta"] = "thinking-binding-controls-2026-08-01"
    return result


def fields(model: Model, system: str, tools: Sequence[ToolSpec]) -> Json:
    # One cache mark closes the head, which threads share. The request's own mark moves to the last message
    # by itself, so no message is ever written in a second way.
    limit = model.max_output_tokens or _DEFAULT_OUTPUT_TOKENS + (model.quirks.thinking_budget or 0)
    body: Json = {"max_tokens": limit, **_CACHE}
    if model.reasoning is not None:
        body["thinking"] = _thinking(model) if model.reasoning else {"type": "disabled"}
    if tools:
        body["tools"] = [{"name": name, "description": about, "input_schema": schema} for name, about, schema in tools]
    if system:
        body["system"] = [{"type": "text", "text": system, **_CACHE}]
    return body | {"messages": []}


def encode(_: Model, messages: Sequence[Message]) -> list[Json]:
    """Results and the user text after them share one message."""
    encoded: list[Json] = []
    for message in messages:
        role = "assistant" if isinstance(message, AssistantMessage) else "user"
        if role == "assistant" or not encoded or encoded[-1]["role"] != role:
            encoded.append({"role": role, "content": []})
        encoded[-1]["content"] += _content(message)
    return encoded


def _thinking(model: Model) -> Json:
    budget = model.quirks.thinking_budget
    thinking: Json = {"type": "enabled", "budget_tokens": budget} if budget else {"type": "adaptive"}
    if model.quirks.drop_unbound_thinking:
        thinking["block_binding"] = {"prefix_mismatch_behavior": "drop_block"}
    return thinking


def _content(message: Message) -> list[Json]:
    match message:
        case UserMessage():
            sources = ({"type": "base64", "media_type": i.media_type, "data": i.in_base64()} for i in message.images)
            images = [{"type": "image", "source": source} for source in sources]
            return [*images, _block(message.text)] if message.text.strip() else images or [_block("(empty)")]
        case AssistantMessage():
            return [_block(piece) for piece in in_order(message)]
        case ToolMessage():
            result = {"type": "tool_result", "tool_use_id": _id(message.call), "content": message.text}
            return [{**result, "is_error": True} if message.failed else result]


def _block(piece: str | ToolCall | Json) -> Json:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    if isinstance(piece, ToolCall):
        return {"type": "tool_use", "id": _id(piece), "name": piece.name, "input": Raw(piece.arguments)}
    return piece


def _id(call: ToolCall) -> str:
    return _UNSAFE_IN_ID.sub("_", call.provider_id)
