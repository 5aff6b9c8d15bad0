"""A thread's state, and `evolve`, which folds its events into it."""

from typing import Protocol
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap, List

from domain import prompt
from domain.events import Code, Event, Record, StreamErased
from domain.requests import Earlier
from domain.thread import events as e
from domain.thread.history import AssistantMessage, History, Sent, ToolMessage, with_user_text


class OpenCall(Struct, frozen=True, gc=False):
    """A model call that is on record and has no outcome yet."""

    id: UUID
    version: int


class Run(Struct, frozen=True, gc=False):
    id: UUID
    version: int
    node: int
    department_id: UUID | None
    model_id: UUID | None = None
    call: OpenCall | None = None
    turns: int = 0
    failures: int = 0
    """Model calls that failed since the last one that did not."""


class Thread(Struct, frozen=True, gc=False):
    id: UUID
    owner_id: UUID
    model_id: UUID | None = None
    title: str = ""
    deleted: bool = False
    run: Run | None = None
    last_exit: e.RunEnded | None = None
    crashes: int = 0
    """Runs interrupted since the last completed step."""
    unanswered: tuple[e.ToolCall, ...] = ()
    history: History = List()
    notes: "HashTrieMap[Code, str]" = HashTrieMap()
    """The latest note on each subject."""
    sends: "HashTrieMap[str, Run]" = HashTrieMap()
    """The run that each idempotency key started."""
    artifacts: "HashTrieMap[str, e.ArtifactWritten]" = HashTrieMap()


class Command(Protocol):
    def decide(self, thread: Thread) -> list[Event]:
        """The events that follow from this command, or a `Refusal`."""


def evolve(thread: Thread | None, record: Record) -> Thread | None:
    event = record.event
    if thread is None:
        if isinstance(event, e.ThreadCreated):
            return Thread(record.originator_id, event.owner_id, event.model_id, event.title)
        return None
    match event:
        case e.MessageAdded():
            return replace(thread, history=with_user_text(thread.history, event.text), crashes=0)
        case e.NoteAdded():
            history = with_user_text(thread.history, prompt.note(event.text))
            return replace(thread, history=history, notes=thread.notes.insert(event.subject, event.text))
        case e.ArtifactWritten():
            return replace(thread, artifacts=thread.artifacts.insert(event.name, event))
        case e.ThreadRenamed():
            return replace(thread, title=event.title)
        case e.ModelChosen():
            return replace(thread, model_id=event.model_id)
        case e.ThreadDeleted():
            return replace(thread, deleted=True)
        case StreamErased():
            return Thread(thread.id, thread.owner_id, deleted=True)
        case _:
            return _evolve_run(thread, event, record.originator_version)


def _evolve_run(thread: Thread, event: Event, version: int) -> Thread:
    if isinstance(event, e.RunStarted):
        started, key = Run(event.run_id, version, event.node, event.department_id), event.idempotency_key
        return replace(thread, run=started, sends=thread.sends.insert(key, started) if key else thread.sends)
    run = thread.run
    assert run, "these events happen only within a run"
    match event:
        case e.ModelCalled():
            conversation = Earlier(version, event.conversation_start, event.conversation_size)
            return replace(
                thread,
                run=replace(run, model_id=event.model_id, call=OpenCall(event.call_id, version)),
                history=thread.history.push_front(Sent(event.model_id, conversation, event.conversation_digest)),
            )
        case e.ModelAnswered():
            return _answered(thread, run, event)
        case e.ToolAnswered():
            return _tool_answered(thread, run, event)
        case e.RunEnded():
            crashed = event.exit_reason is e.ExitReason.INTERRUPTED
            return replace(thread, run=None, last_exit=event, crashes=thread.crashes + crashed)
        case _:
            raise TypeError(f"{event.topic} does not belong in a thread")


def _answered(thread: Thread, run: Run, event: e.ModelAnswered) -> Thread:
    text, reasoning = e.text_and_reasoning(event.parts, event.thought_aloud)
    history = thread.history
    if text.strip() or event.tool_calls:  # providers refuse an empty message
        reply = AssistantMessage(run.model_id, text, reasoning, event.tool_calls, event.provider_data)
        history = history.push_front(reply)
    if event.status in (e.CallStatus.OK, e.CallStatus.TRUNCATED):
        run = replace(run, call=None, turns=run.turns + 1, failures=0)
        return replace(thread, run=run, history=history, unanswered=event.tool_calls, crashes=0)
    return replace(thread, run=replace(run, call=None, failures=run.failures + 1), history=history)


def _tool_answered(thread: Thread, run: Run, event: e.ToolAnswered) -> Thread:
    call = next((call for call in thread.unanswered if call.id == event.call_id), None)
    if call is None:  # the calls were sealed, and the key is gone
        return thread
    result = ToolMessage(run.model_id, call, event.status is not e.ToolStatus.OK, event.text)
    return replace(
        thread,
        history=thread.history.push_front(result),
        unanswered=tuple(other for other in thread.unanswered if other is not call),
    )
