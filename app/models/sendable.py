"""Turns a thread's messages into what one model can take, whatever its protocol."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from app.models import prompted
from domain.configuration import Item
from domain.models.profiles import Model
from domain.thread.events import ToolCall
from domain.thread.history import AssistantMessage, Message, ToolMessage, UserMessage

ORIGIN = "origin"
"""The key in a reply's provider data that says what it is valid for. A profile can be edited under the same id."""

_NO_IMAGE = "\n\n(A picture is left out here, because this model cannot see pictures.)"
_STAND_IN = AssistantMessage(None, "(I have the results.)")
_UNSAFE_IN_NAME = re.compile(r"[^A-Za-z0-9_-]")


def sendable(
    model: Item[Model], origin: str, messages: Sequence[Message], *, user_may_follow_tool: bool
) -> list[Message]:
    """Every call has a `provider_id`, no two user messages are neighbours, and nothing opaque is another model's."""
    profile, own = model.value, False
    result: list[Message] = []
    for message in messages:
        if isinstance(message, AssistantMessage):
            own = message.model_id == model.id and (message.provider_data or {}).get(ORIGIN, origin) == origin
            result.append(_reply(profile, message, own=own))
            continue
        said = _user(profile, message) if isinstance(message, UserMessage) else _result(profile, message, own=own)
        last = result[-1] if result else None
        if isinstance(said, UserMessage) and isinstance(last, UserMessage):
            result[-1] = UserMessage(f"{last.text}\n\n{said.text}", last.images + said.images)
        elif isinstance(said, UserMessage) and isinstance(last, ToolMessage) and not user_may_follow_tool:
            result += _STAND_IN, said
        else:
            result.append(said)
    return result


def _user(model: Model, message: UserMessage) -> UserMessage:
    if message.images and not model.images:
        return UserMessage(message.text + _NO_IMAGE * len(message.images))
    return message


def _reply(model: Model, message: AssistantMessage, *, own: bool) -> AssistantMessage:
    if not own:
        message = replace(message, reasoning="", provider_data=None)
    if not message.tool_calls:
        return message
    calls = tuple(_call(call, own=own) for call in message.tool_calls)
    if model.tools:
        return replace(message, tool_calls=calls)
    return replace(message, text=message.text + "\n".join(map(prompted.call_text, calls)), tool_calls=())


def _result(model: Model, message: ToolMessage, *, own: bool) -> ToolMessage | UserMessage:
    text = f"Error: {message.text}" if message.failed else message.text if message.text.strip() else "(empty)"
    if model.tools:
        return replace(message, call=_call(message.call, own=own), text=text)
    return UserMessage(prompted.result_text(text))


def _call(call: ToolCall, *, own: bool) -> ToolCall:
    """An id of nine letters and digits suits every provider. The one that made a call gets its own id back."""
    return replace(
        call,
        name=_UNSAFE_IN_NAME.sub("_", call.name[:64]) or "unnamed",
        provider_id=(own and call.provider_id) or call.id.hex[-9:],
        provider_data=call.provider_data if own else None,
    )
