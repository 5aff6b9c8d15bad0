"""Writes a Responses request. The provider stores nothing, so each request holds the whole conversation."""

from collections.abc import Sequence

from app.models.adapter import Json, ToolSpec
from app.models.blocks import in_order
from domain.models.profiles import Model
from domain.thread.events import ToolCall
from domain.thread.history import AssistantMessage, Message, ToolMessage, UserMessage


def fields(model: Model, system: str, tools: Sequence[ToolSpec]) -> Json:
    body: Json = {"store": False}
    if model.max_output_tokens:
        body["max_output_tokens"] = model.max_output_tokens
    if model.reasoning:
        body |= {"reasoning": {"effort": "medium", "summary": "auto"}, "include": ["reasoning.encrypted_content"]}
    elif model.reasoning is False:
        body["reasoning"] = {"effort": "none"}
    if tools:  # strict schemas would make every parameter required
        body["tools"] = [{"type": "function", **tool._asdict(), "strict": False} for tool in tools]
    if system:
        body["instructions"] = system
    return body | {"input": []}


def encode(_: Model, messages: Sequence[Message]) -> list[Json]:
    return [item for message in messages for item in _items(message)]


def _items(message: Message) -> list[Json]:
    match message:
        case UserMessage():
            urls = (image.in_base64(f"data:{image.media_type};base64,") for image in message.images)
            images = [{"type": "input_image", "image_url": url, "detail": "auto"} for url in urls]
            content = [*images, {"type": "input_text", "text": message.text}]
            return [{"type": "message", "role": "user", "content": content}]
        case AssistantMessage():
            return [_output(piece) for piece in in_order(message)]
        case ToolMessage():
            return [{"type": "function_call_output", "call_id": message.call.provider_id, "output": message.text}]


def _output(piece: str | ToolCall | Json) -> Json:
    if isinstance(piece, str):
        return {"type": "message", "role": "assistant", "content": piece}
    if isinstance(piece, ToolCall):
        return {"type": "function_call", "call_id": piece.provider_id, "name": piece.name, "arguments": piece.arguments}
    return piece
