"""Frames as the events of one AG-UI run. The official client refuses null, so what is absent is left out."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias
from uuid import UUID

from domain.standard.outcome import Outcome
from domain.thread.events import ExitReason
from domain.thread.frames import Frame

AguiEvent: TypeAlias = dict[str, Any]

_CUSTOM = {"artifact", "message_amended", "plan_update", "queue_position", "system_hint"}
_APPROVAL_SCHEMA = {
    "type": "object",
    "properties": {"approved": {"type": "boolean"}, "text": {"type": "string"}},
    "required": ["approved"],
}
_ANSWER_SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}


class AguiRun:
    def __init__(self, thread_id: str, run_id: str) -> None:
        self.outcome = Outcome()
        self._ids = {"threadId": thread_id, "runId": run_id}
        self._message_id: UUID | None = None
        self._ends: dict[str, list[AguiEvent]] = {}
        """What closes the text and the reasoning that are open."""

    def opening(self, thread_id: UUID) -> list[AguiEvent]:
        return [{"type": "RUN_STARTED", **self._ids}, _custom("thread", {"id": thread_id})]

    def events(self, frames: Iterable[Frame]) -> list[AguiEvent]:
        return [event for frame in filter(self.outcome.takes, frames) for event in self._translate(frame)]

    def closing(self) -> list[AguiEvent]:
        outcome = self.outcome
        if failure := outcome.failure:
            return [*self._end_message(), {"type": "RUN_ERROR", **failure}]
        how: dict[str, Any] = {"type": "cancelled" if outcome.exit_reason is ExitReason.CANCELLED else "success"}
        if outcome.exit_reason is ExitReason.PENDING:
            how = {"type": "interrupt", "interrupts": [_interrupt(request) for request in outcome.requests]}
        return [*self._end_message(), {"type": "RUN_FINISHED", **self._ids, "outcome": how}]

    def _translate(self, frame: Frame) -> Iterator[AguiEvent]:
        _, event, data = frame
        if event in ("assistant_text", "reasoning_text"):
            yield from self._text(event, data["message_id"], data["delta"])
        elif event == "tool_call":
            call, arguments = {"toolCallId": data["call_id"]}, bytes(data["arguments"]).decode()
            yield from self._end_message()
            yield {
                "type": "TOOL_CALL_START",
                **call,
                "toolCallName": data["name"],
                "parentMessageId": data["message_id"],
            }
            yield {"type": "TOOL_CALL_ARGS", **call, "delta": arguments}
            yield {"type": "TOOL_CALL_END", **call}
        elif event == "tool_result":
            ids = {"toolCallId": data["call_id"], "messageId": f"{data['call_id']}-result"}
            yield {"type": "TOOL_CALL_RESULT", **ids, "role": "tool", "content": data["summary"]}
        elif event in _CUSTOM:
            yield _custom(event, data)

    def _text(self, event: str, message_id: UUID, delta: str) -> Iterator[AguiEvent]:
        """Text and reasoning may alternate, so both stay open until the message is over."""
        if message_id != self._message_id:
            yield from self._end_message()
            self._message_id = message_id
        thinking = event == "reasoning_text"
        kind, about = "TEXT_MESSAGE", {"messageId": str(message_id)}
        if thinking:
            kind, about = "REASONING_MESSAGE", {"messageId": f"{message_id}-reasoning"}
        if kind not in self._ends:
            self._ends[kind] = [{"type": f"{kind}_END", **about}]
            if thinking:
                self._ends[kind].append({"type": "REASONING_END", **about})
                yield {"type": "REASONING_START", **about}
            yield {"type": f"{kind}_START", **about, "role": "reasoning" if thinking else "assistant"}
        yield {"type": f"{kind}_CONTENT", **about, "delta": delta}

    def _end_message(self) -> list[AguiEvent]:
        ends, self._ends = self._ends, {}
        return [event for events in ends.values() for event in events]


def _custom(name: str, value: dict[str, Any]) -> AguiEvent:
    return {"type": "CUSTOM", "name": f"lobster.{name}", "value": value}


def _interrupt(request: dict[str, Any]) -> dict[str, Any]:
    is_question = request["kind"] == "question"
    card = {name: request[name] for name in ("tool", "arguments", "choices", "approver_role", "earlier_calls")}
    interrupt = {
        "id": request["id"],
        "toolCallId": request["id"],
        "reason": "input_required" if is_question else "tool_call",
        "message": request["prompt"],
        "responseSchema": _ANSWER_SCHEMA if is_question else _APPROVAL_SCHEMA,
        "expiresAt": request["expires_at"],
        "metadata": card,
    }
    return {name: value for name, value in interrupt.items() if value}
