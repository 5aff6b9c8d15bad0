"""The transcript: a thread's messages as people read them."""

from collections.abc import Iterable, Sequence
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


class AttachedFile(Struct):
    id: UUID
    name: str


class Message(Struct):
    """A tool message has the id of the call that it answers."""

    id: UUID
    role: Literal["user", "assistant", "tool"]
    text: str
    status: str = "ok"
    reasoning: str = ""
    tool_calls: list[ShownCall] = []
    created_at: datetime | None = None
    files: list[AttachedFile] = []
    rating: str | None = None


MESSAGE_EVENTS = (e.MessageAdded, e.ModelAnswered, e.ToolAnswered)


def message_id_of(event: Event) -> UUID | None:
    """None if the event is no message."""
    if isinstance(event, e.MessageAdded):
        return event.message_id
    if isinstance(event, e.ToolAnswered) or (isinstance(event, e.ModelAnswered) and event.spoke):
        return event.call_id
    return None


def is_message(event: Event) -> bool:
    return message_id_of(event) is not None


def attached(event: e.MessageAdded) -> list[AttachedFile]:
    return [AttachedFile(attachment.id, attachment.name) for attachment in event.attachments]


def message_of(record: Record, *, masked: bool = True) -> Message:
    match event := record.event:
        case e.MessageAdded():
            return Message(event.message_id, "user", event.text, created_at=record.at, files=attached(event))
        case e.ToolAnswered():
            return Message(
                event.call_id, "tool", (masked and event.masked_text) or event.text, event.status, created_at=record.at
            )
        case e.ModelAnswered():
            text, reasoning = e.text_and_reasoning(event.parts, event.thought_aloud) if masked else event.unmasked()
            calls = [
                ShownCall(call.id, call.name, json.decode((masked and call.masked_arguments) or call.arguments))
                for call in event.tool_calls
            ]
            return Message(event.call_id, "assistant", text, event.status, reasoning, calls, record.at)
        case _:
            raise TypeError(f"{event.topic} is no message")


def message_in_progress(draft: Sequence[Piece]) -> Message:
    text, reasoning = e.text_and_reasoning(parts_of(draft))
    return Message(draft[0].call_id, "assistant", text, "streaming", reasoning)


def markdown_sections(title: str, messages: Iterable[Message]) -> list[str]:
    """What the two said to each other, without reasoning and tool steps."""
    sections = [f"# {' '.join(title.split())}"]
    speaker = None
    for message in messages:
        if message.role == "tool" or not (message.text.strip() or message.files):
            continue
        if message.role != speaker:
            sections.append("## 我 / Me" if message.role == "user" else "## Lobster")
        speaker = message.role
        sections += [message.text.strip(), *(f"- {file.name}" for file in message.files)]
    return list(filter(None, sections))
