"""Writes a request to Ollama."""

from collections.abc import Sequence

from msgspec import Raw

from app.models.adapter import Json, ToolSpec
from app.models.openai.request import tools_and_system
from domain.models.profiles import Model
from domain.thread.history import AssistantMessage, Message, ToolMessage, UserMessage


def fields(model: Model, system: str, tools: Sequence[ToolSpec]) -> Json:
    # Left to itself, Ollama takes a small context and silently drops the messages that do not fit it.
    body: Json = {"options": {"num_ctx": model.window}, "truncate": False, "shift": False}
    if model.max_output_tokens:
        body["options"]["num_predict"] = model.max_output_tokens
    if model.reasoning is not None:
        body["think"] = model.reasoning
    return body | tools_and_system(system, tools)


def encode(_: Model, messages: Sequence[Message]) -> list[Json]:
    return [_message(message) for message in messages]


def _message(message: Message) -> Json:
    match message:
        case UserMessage():
            images = {"images": [image.in_base64() for image in message.images]} if message.images else {}
            return {"role": "user", "content": message.text, **images}
        case AssistantMessage():
            return _assistant(message)
        case ToolMessage(call=call):
            return {"role": "tool", "content": message.text, "tool_name": call.name, "tool_call_id": call.provider_id}


def _assistant(message: AssistantMessage) -> Json:
    encoded: Json = {"role": "assistant", "content": message.text}
    if message.tool_calls:
        encoded["tool_calls"] = [
            {"id": call.provider_id, "function": {"index": index, "name": call.name, "arguments": Raw(call.arguments)}}
            for index, call in enumerate(message.tool_calls)
        ]
        if message.reasoning:
            encoded["thinking"] = message.reasoning
    return encoded
