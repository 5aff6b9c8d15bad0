"""Commands that begin and end runs.

However a run ends, its model call has an outcome and each tool call has a result, so the next request is
valid.
"""

from collections.abc import Sequence
from datetime import date
from uuid import UUID

from msgspec import Struct

from domain import prompt
from domain.errors import Conflict, Invalid, TooLarge
from domain.events import Code, Event
from domain.thread import events as e
from domain.thread.drafts import Piece, parts_of
from domain.thread.state import Run, Thread

MAX_MESSAGE_CHARACTERS = 500_000
MAX_CRASHES = 3
_TITLE_CHARACTERS = 60
_DATE = Code("date")


def active(thread: Thread, run_id: UUID) -> Run:
    """Fences a run that was stopped or taken over: it may record nothing more."""
    if thread.run is None or thread.run.id != run_id:
        raise Conflict("run.ended", "The run has ended.")
    return thread.run


class SendMessage(Struct, frozen=True):
    run_id: UUID
    message_id: UUID
    text: str
    node: int
    today: date
    department_id: UUID | None = None
    idempotency_key: str | None = None

    def decide(self, thread: Thread) -> list[Event]:
        if self.idempotency_key and self.idempotency_key in thread.sends:
            return []
        if len(self.text) > MAX_MESSAGE_CHARACTERS:
            raise TooLarge("message.too_long", f"A message holds at most {MAX_MESSAGE_CHARACTERS:,} characters.")
        if not self.text.strip():
            raise Invalid("message.empty", "The message is empty.")
        if thread.run:
            raise Conflict("thread.busy", "The agent is still working in this thread. Wait, or stop it.")
        trigger, key = e.Trigger.USER_INPUT, self.idempotency_key
        events: list[Event] = [e.RunStarted(self.run_id, trigger, self.node, thread.owner_id, self.department_id, key)]
        if (today := prompt.today(self.today)) != thread.notes.get(_DATE):
            events.append(e.NoteAdded(_DATE, today))
        events.append(e.MessageAdded(self.message_id, self.text))
        if not thread.title:
            events.append(e.ThreadRenamed(_title(self.text)))
        return events


class EndRun(Struct, frozen=True):
    """Ends the active run, if there is one, and keeps the text that was shown."""

    reason: e.ExitReason
    draft: Sequence[Piece] = ()
    error_code: Code | None = None
    error_message: str = ""

    def decide(self, thread: Thread) -> list[Event]:
        run = thread.run
        if run is None:
            return []
        events: list[Event] = []
        if run.call:
            stopped = self.reason is e.ExitReason.CANCELLED
            status = e.CallStatus.CANCELLED if stopped else e.CallStatus.INTERRUPTED
            parts = parts_of(self.draft)
            events.append(e.ModelAnswered(run.call.id, run.call.version, status, bool(parts), parts=parts))
        why = f"This call had no effect: the run ended first ({self.reason})."
        events += [e.ToolAnswered(call.id, None, e.ToolStatus.ERROR, why) for call in thread.unanswered]
        events.append(e.RunEnded(run.id, self.reason, self.error_code, self.error_message))
        return events


class RecoverRun(Struct, frozen=True):
    """Ends a run that nothing drives any longer, and starts its successor on this node."""

    lost_run_id: UUID
    run_id: UUID
    node: int
    draft: Sequence[Piece]

    def decide(self, thread: Thread) -> list[Event]:
        lost = active(thread, self.lost_run_id)
        if thread.crashes + 1 >= MAX_CRASHES:
            why = f"The work was interrupted {MAX_CRASHES} times in a row. Send a message to try again."
            return EndRun(e.ExitReason.ERROR, self.draft, Code("run.crashed"), why).decide(thread)
        events = EndRun(e.ExitReason.INTERRUPTED, self.draft).decide(thread)
        trigger = e.Trigger.RECOVERY
        events.append(e.RunStarted(self.run_id, trigger, self.node, thread.owner_id, lost.department_id))
        if e.text_and_reasoning(parts_of(self.draft))[0].strip():
            events.append(e.NoteAdded(Code("recovery"), prompt.CONTINUE))
        return events


def _title(text: str) -> str:
    words = "".join(c if c.isprintable() else " " for c in text.lstrip()[: 4 * _TITLE_CHARACTERS]).split()
    line = " ".join(words)
    return line if len(line) <= _TITLE_CHARACTERS else line[: _TITLE_CHARACTERS - 1] + "…"
