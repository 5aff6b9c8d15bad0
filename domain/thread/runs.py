"""Commands that begin and end runs.

However a run ends, its model call has an outcome, and each tool call has a result before the model is sent another
message. So the next request is always valid.
"""

from collections.abc import Sequence
from datetime import date
from itertools import filterfalse
from uuid import UUID

from msgspec import Struct

from domain.agents import prompt
from domain.errors import Conflict, Invalid, NotFound, TooLarge
from domain.events import Code, Event
from domain.thread import effects, files, notes, pending
from domain.thread import events as e
from domain.thread.charging import charged
from domain.thread.drafts import Piece, original_of, parts_of
from domain.thread.state import Prompt, Run, Thread

MAX_MESSAGE_CHARACTERS = 500_000
MAX_CRASHES = 3
_TITLE_CHARACTERS = 60


def active(thread: Thread, run_id: UUID) -> Run:
    """Fences a run that was stopped or taken over: it may record nothing more."""
    if thread.run is None or thread.run.id != run_id:
        raise Conflict("run.ended", "The run has ended.")
    return thread.run


def check_idle(thread: Thread) -> None:
    if thread.run:
        raise Conflict("thread.busy", "The agent is still working in this thread. Wait, or stop it.")


class SendMessage(Struct, frozen=True):
    """Closes open requests, and starts a run."""

    start: e.RunStarted
    message_id: UUID
    text: str
    today: date
    file_ids: Sequence[UUID] = ()
    memories: Sequence[tuple[e.Version, str]] = ()
    tier: e.Tier | None = None

    def decide(self, thread: Thread) -> list[Event]:
        if len(self.text) > MAX_MESSAGE_CHARACTERS:
            raise TooLarge("message.too_long", f"A message holds at most {MAX_MESSAGE_CHARACTERS:,} characters.")
        if not (self.text.strip() or self.file_ids):
            raise Invalid("message.empty", "The message is empty.")
        check_idle(thread)
        attached = [files.with_id(thread, file_id) for file_id in dict.fromkeys(self.file_ids)]
        attachments = tuple(e.Attachment(file.file_id, file.name, file.content.image) for file in attached)
        events = [
            *pending.abandon(thread, "the person sent a new message instead"),
            self.start,
            *notes.news(thread, self.today, self.memories),
            e.MessageAdded(self.message_id, self.text, attachments, self.tier),
        ]
        if not thread.title.title:
            events.append(
                e.ThreadRenamed(
                    title_from(self.text) or title_from(attached[0].name if attached else "…"), provisional=True
                )
            )
        return events


def prompt_at(thread: Thread, version: int) -> Prompt:
    """The owner's message that the event at this version is, or answers."""
    if found := next((one for one in thread.prompts if one.after_version < version), None):
        return found
    raise NotFound("message")


class Rewind(Struct, frozen=True):
    """Takes back one of the owner's messages and all that followed it. Files stay as they are."""

    to: Prompt

    def decide(self, thread: Thread) -> list[Event]:
        check_idle(thread)
        rewound = e.ThreadRewound(self.to.after_version, self.to.message.message_id)
        return [*pending.abandon(thread, "the message was taken back"), rewound]


class EndRun(Struct, frozen=True):
    """Ends the active run, keeping the text that was shown, and closes open requests."""

    reason: e.ExitReason
    draft: Sequence[Piece] = ()
    error_code: Code | None = None
    error_message: str = ""

    def decide(self, thread: Thread) -> list[Event]:
        run = thread.run
        events: list[Event] = []
        if run and run.call:
            stopped = self.reason is e.ExitReason.CANCELLED
            status = e.CallStatus.CANCELLED if stopped else e.CallStatus.INTERRUPTED
            parts, original = parts_of(self.draft), original_of(self.draft)
            answer = e.ModelAnswered(run.call.id, run.call.version, status, bool(parts), parts=parts, original=original)
            events.append(charged(answer, run.call.tariff))
        events += pending.abandon(thread, f"the run ended first ({self.reason})")
        if run:
            events.append(e.RunEnded(run.id, self.reason, self.error_code, self.error_message))
        return events


class RecoverRun(Struct, frozen=True):
    """Ends a run that nothing drives any longer, and starts its successor."""

    lost_run_id: UUID
    start: e.RunStarted
    draft: Sequence[Piece]

    def decide(self, thread: Thread) -> list[Event]:
        lost = active(thread, self.lost_run_id)
        if thread.crashes + 1 >= MAX_CRASHES:
            why = f"The work was interrupted {MAX_CRASHES} times in a row. Send a message to try again."
            return EndRun(e.ExitReason.ERROR, self.draft, Code("run.crashed"), why).decide(thread)
        if thread.turn.unanswered:  # the successor runs those that have had no effect, with their approvals
            return [*effects.unknown_results(thread.turn), e.RunEnded(lost.id, e.ExitReason.INTERRUPTED), self.start]
        events = [*EndRun(e.ExitReason.INTERRUPTED, self.draft).decide(thread), self.start]
        if e.text_and_reasoning(parts_of(self.draft))[0].strip():
            events.append(e.NoteAdded(Code("recovery"), prompt.CONTINUE))
        return events


def title_from(text: str) -> str:
    opening = text.lstrip()[: 4 * _TITLE_CHARACTERS]
    blanks = dict.fromkeys(map(ord, filterfalse(str.isprintable, opening)), " ")
    line = " ".join(opening.translate(blanks).split())
    return line if len(line) <= _TITLE_CHARACTERS else line[: _TITLE_CHARACTERS - 1] + "…"
