"""The text of a thread that search covers."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import json

from domain.events import Event
from domain.thread import events as e
from domain.thread.transcript import is_message


class TextKind(StrEnum):
    TITLE = "title"
    MESSAGE = "message"
    TOOL = "tool"
    """Arguments, results and unmasked text, which only auditors search."""


WITH_TEXT = (e.ThreadCreated, e.ThreadRenamed, e.MessageAdded, e.ModelAnswered, e.ToolAnswered)


def texts_of(event: Event) -> dict[TextKind, str]:
    match event:
        case e.ThreadCreated() | e.ThreadRenamed():
            return {TextKind.TITLE: event.title}
        case e.MessageAdded():
            return {TextKind.MESSAGE: event.text}
        case e.ModelAnswered() if is_message(event):
            text, _ = e.text_and_reasoning(event.parts, event.thought_aloud)
            calls = "\n".join(part for call in event.tool_calls for part in _parts_of(call))
            return {TextKind.MESSAGE: text, TextKind.TOOL: f"{calls}\n{event.original[0]}" if event.original else calls}
        case e.ToolAnswered():
            return {TextKind.TOOL: event.text}
        case _:
            return {}


def _parts_of(call: e.ToolCall) -> Iterator[str]:
    """The values of the arguments, decoded: JSON's escapes would hide words."""
    yield call.name
    yield call.unparsed
    waiting = [json.decode(call.arguments)]
    while waiting:
        match waiting.pop():
            case dict(fields):
                waiting += reversed(fields.values())
            case list(items):
                waiting += reversed(items)
            case value:
                yield str(value)
