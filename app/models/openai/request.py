"""Writes a chat completions request."""

from collections.abc import Sequence

from app.models.adapter import Json, ToolSpec
from domain.models.profiles import Model
from domain.thread.events import ToolCall
from domain.thread.history import AssistantMessage, Message, ToolMessage, UserMessage

_UNSIGNED = {"extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}}


def fields(model: Model, system: str, tools: Sequence[ToolSpec]) -> Json:
    body: Json = {"stream_options": {"include_usage": True}} if model.streaming else {}
    if model.max_output_tokens:
        body[model.quirks.output_limit_field] = model.max_output_tokens
    if model.reasoning is not None and (switch := model.quirks.reasoning_switch):
        body[switch] = {
            "chat_template_kwargs": {"enable_thinking": model.reasoning, "thinking": model.reasoning},
            "enable_thinking": model.reasoning,
            "thinking": {"type": "enabled" if model.reasoning else "disabled"},
            "reasoning_effort": "medium" if model.reasoning else "none",
        }[switch]
    return body | tools_and_system(system, tools)


def tools_and_system(system: str, tools: Sequence[ToolSpec]) -> Json:
    body = {"tools": [{"type": "function", "function": tool._asdict()} for tool in tools]} if tools else {}
    return body | {"messages": [{"role": "system", "content": system}] if system else []}


def encode(model: Model, messages: Sequence[Message]) -> list[Json]:
    return [_message(model, message) for message in messages]


def _message(model: Model, message: Message) -> Json:
    match message:
        case UserMessage():
            return {"role": "user", "content": _text_and_images(message) if message.images else message.text}
        case AssistantMessage():
            return _assistant(model, message)
        case ToolMessage():
            return {"role": "tool", "tool_call_id": message.call.provider_id, "content": message.text}


def _text_and_images(message: UserMessage) -> list[Json]:
    urls = (image.in_base64(f"data:{image.media_type};base64,") for image in message.images)
    parts: list[Json] = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return [*parts, {"type": "text", "text": message.text}] if message.text else parts


def _assistant(model: Model, message: AssistantMessage) -> Json:
    encoded: Json = {"role": "assistant", "content": message.text}
    if message.tool_calls:
        encoded["tool_calls"] = [_call(model, call) for call in message.tool_calls]
        data = message.provider_data or {}
        # Reasoning goes back with a call in the field that it came in, even if it is empty.
        if name := "reasoning_content" if model.quirks.calls_need_reasoning else data.get("reasoning_field"):
            encoded[name] = message.reasoning
        if details := data.get("reasoning_details"):
            encoded["reasoning_details"] = details
    return encoded


def _call(model: Model, call: ToolCall) -> Json:
    extra = call.provider_data or (_UNSIGNED if model.quirks.calls_need_signature else {})
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.provider_id, "type": "function", "function": function, **extra}
