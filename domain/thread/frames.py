"""Frames: what a client is shown, as one pure function of a thread's events and its draft.

A frame's place is a version, and a count within that version. A reply's text has its places at the version
of its `ModelCalled`, counted in characters, whether it is read from the draft or from the finished event.
Events that can land in mid-reply make no frames, so the order is the same at every time of reading.

Clients keep places for good. So an event may gain frames only after those that it has.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from msgspec import Raw

from domain.errors import Invalid
from domain.events import Event, Record
from domain.thread import events as e
from domain.thread.drafts import Piece
from domain.thread.effects import earlier_on_card
from domain.thread.guards import UNBACKED_CLAIM
from domain.thread.state import Thread
from domain.thread.transcript import attached

QUEUE_POSITION = "queue_position"
"""The one frame that reports nothing stored, and so has no id."""
_SUMMARY_CHARACTERS = 200
_COMPACTED = "The conversation outgrew the model's window, so the model now has a shortened form of it."
_TEXT_EVENTS = {"text": "assistant_text", "reasoning": "reasoning_text"}


class Place(NamedTuple):
    version: int = 0
    seen: int = 0

    def __str__(self) -> str:
        return f"{self.version}.{self.seen}"

    @classmethod
    def parse(cls, frame_id: str) -> "Place":
        if found := re.fullmatch(r"([0-9]{1,15})\.([0-9]{1,15})", frame_id):
            return cls(int(found[1]), int(found[2]))
        raise unknown_frame()


class Frame(NamedTuple):
    place: Place
    event: str
    data: dict[str, Any]


def unknown_frame() -> Invalid:
    return Invalid("stream.unknown_frame", "That is not the id of a frame of this thread.")


def end_of(thread: Thread, version: int, draft: Sequence[Piece]) -> Place:
    """The place after everything that this state holds."""
    if thread.run and thread.run.call:
        return Place(thread.run.call.version, draft[-1].end if draft else 0)
    return Place(version + 1, 0)


def frames_after(place: Place, items: Iterable[Record | Piece]) -> Iterator[Frame]:
    """Items may overlap, as a draft and the event that completes it do. Nothing is yielded twice."""
    for item in items:
        for frame in _frames(item, place):
            if frame.place > place:
                place = frame.place
                yield frame


def _frames(item: Record | Piece, after: Place) -> Iterator[Frame]:
    if isinstance(item, Piece):
        yield from _text(item.call_id, Place(item.called_at, item.start), item.parts, after)
        return
    event = item.event
    first = 1
    if isinstance(event, e.ModelAnswered) and event.spoke:
        yield from _text(event.call_id, Place(event.called_at, 0), event.parts, after)
        if event.called_at == item.originator_version:  # a fork's copy, which had no call of its own
            first += sum(len(part.text) for part in event.parts)
    for count, (name, data) in enumerate(_reports(event), first):
        yield Frame(Place(item.originator_version, count), name, data)


def _text(message_id: UUID, start: Place, parts: Sequence[e.Part], after: Place) -> Iterator[Frame]:
    version, offset = start
    shown = after.seen if after.version == version else 0
    for part in parts:
        delta = part.text[max(0, shown - offset) :]
        offset += len(part.text)
        if delta:
            data = {"message_id": message_id, "delta": delta}
            yield Frame(Place(version, offset), _TEXT_EVENTS[part.kind], data)


def _reports(event: Event) -> Iterator[tuple[str, dict[str, Any]]]:
    match event:
        case e.RunStarted():
            yield "run_started", {"run_id": event.run_id, "trigger": event.trigger}
        case e.MessageAdded():
            yield "user_message", {"message_id": event.message_id, "text": event.text, "files": attached(event)}
        case e.ThreadRewound():
            yield "rewound", {"message_id": event.message_id}
        case e.PlanUpdated():
            yield "plan_update", {"steps": event.steps}
        case e.NoteAdded() | e.HistoryCompacted() | e.ModelReplaced():
            yield from (("system_hint", hint) for hint in _hints(event))
        case e.RequestOpened():
            about = {
                "tool": event.tool,
                "prompt": event.prompt,
                "choices": event.choices,
                "expires_at": event.expires_at,
                "approver_role": event.approver_role or None,
                "earlier_calls": earlier_on_card(event),
            }
            yield (
                "pending_request",
                {"id": event.call_id, "kind": event.kind, "arguments": Raw(event.arguments), **about},
            )
        case e.RequestClosed():
            yield "request_closed", {"id": event.call_id, "resolution": event.resolution}
        case e.ModelAnswered():
            yield from _reply_reports(event)
        case e.ArtifactWritten():
            yield "artifact", {"id": event.file_id, "name": event.name, "version": event.version}
        case e.ToolAnswered():
            summary = (event.masked_text or event.text)[:_SUMMARY_CHARACTERS]
            yield "tool_result", {"call_id": event.call_id, "status": event.status, "summary": summary}
        case e.RunEnded():
            if event.error_code:
                yield "error", {"code": event.error_code, "message": event.error_message}
            yield "run_ended", {"run_id": event.run_id, "exit_reason": event.exit_reason}


def _hints(event: Event) -> Iterator[dict[str, Any]]:
    match event:
        case e.NoteAdded() if event.subject == UNBACKED_CLAIM:
            yield {"code": event.subject, "message": event.text}
        case e.HistoryCompacted():
            yield {"code": "compacted", "message": _COMPACTED}
        case e.ModelReplaced():
            yield {"code": f"model.{event.reason}", "message": event.hint, "model_id": event.model_id}


def _reply_reports(event: e.ModelAnswered) -> Iterator[tuple[str, dict[str, Any]]]:
    message = {"message_id": event.call_id}
    for call in event.tool_calls:
        yield (
            "tool_call",
            {
                **message,
                "call_id": call.id,
                "name": call.name,
                "arguments": Raw(call.masked_arguments or call.arguments),
            },
        )
    if event.spoke and (event.status is not e.CallStatus.OK or event.thought_aloud):
        yield "message_amended", {**message, "status": event.status, "thought_aloud": event.thought_aloud}
