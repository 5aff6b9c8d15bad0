"""The transcript: a thread's messages as people read them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from msgspec import Struct, json

from domain.events import Event, Record
from domain.thread import events as e
from domain.thread.drafts import Piece, parts_of


class ShownCall(Struct):
    id: UUID
    name: str
    arguments: dict[str, Any]


class Message(Struct):
    """A tool message has the id of the call that it answers."""

    id: UUID
    role: Literal["user", "assistant", "tool"]
    text: str
    status: str = "ok"
    reasoning: str = ""
    tool_calls: list[ShownCall] = []
    created_at: datetime | None = None


def is_message(event: Event) -> bool:
    return event.spoke if isinstance(event, e.ModelAnswered) else isinstance(event, e.MessageAdded | e.ToolAnswered)


def message_of(record: Record) -> Message:
    match event := record.event:
        case e.MessageAdded():
            return Message(event.message_id, "user", event.text, created_at=record.at)
        case e.ToolAnswered():
            return Message(event.call_id, "tool", event.text, event.status, created_at=record.at)
        case e.ModelAnswered():
            text, reasoning = e.text_and_reasoning(event.parts, event.thought_aloud)
            calls = [ShownCall(call.id, call.name, json.decode(call.arguments)) for call in event.tool_calls]
            return Message(event.call_id, "assistant", text, event.status, reasoning, calls, record.at)
        case _:
            raise TypeError(f"{event.topic} is no message")


def message_in_progress(draft: Sequence[Piece]) -> Message:
    text, reasoning = e.text_and_reasoning(parts_of(draft))
    return Message(draft[0].call_id, "assistant", text, "streaming", reasoning)
