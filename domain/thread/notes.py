"""What the workspace tells the model. A note is appended when it changes, so that the prefix holds."""

from collections.abc import Sequence
from datetime import date

from domain.agents import prompt
from domain.events import Code, Event
from domain.thread import events as e
from domain.thread.files import described, in_view
from domain.thread.state import Thread

DATE, FILES, PLAN, MEMORY = Code("date"), Code("files"), Code("plan"), Code("memory")
CLIENT_INSTRUCTIONS = Code("client_instructions")
_WITH_OPENINGS = 5
_NAMED = 20


def standing(thread: Thread, today: date) -> dict[Code, str]:
    """The notes that hold until they change."""
    notes = {DATE: prompt.today(today)}
    if (files := in_view(thread)) or FILES in thread.context.notes:
        notes[FILES] = _index(files)
    if steps := thread.context.plan:
        notes[PLAN] = "\n".join(["Your plan:", *(f"- [{step.status}] {step.text}" for step in steps)])
    if instructions := thread.context.notes.get(CLIENT_INSTRUCTIONS):
        notes[CLIENT_INSTRUCTIONS] = instructions
    return notes


def news(thread: Thread, today: date, memories: Sequence[tuple[e.Version, str]]) -> list[Event]:
    """The notes that the model has not had yet."""
    context = thread.context
    return [
        *(
            e.NoteAdded(about, text)
            for about, text in standing(thread, today).items()
            if context.notes.get(about) != text
        ),
        *(
            e.NoteAdded(MEMORY, f"You remember about this person: {text}", memory)
            for memory, text in memories
            if memory not in context.memories
        ),
    ]


def _index(files: Sequence[e.FileEvent]) -> str:
    if not files:
        return "This conversation has no files now."
    if len(files) > _NAMED:
        return f"This conversation has over {_NAMED} files. list_files finds them."
    brief = len(files) > _WITH_OPENINGS
    lines = [file.name if brief else described(file) + (f": {file.opening}" if file.opening else "") for file in files]
    return "\n- ".join(["Files in this conversation:", *lines])
