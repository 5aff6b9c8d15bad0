"""A conversation as a client that keeps its own history sends it, whatever the protocol."""

import hashlib
from base64 import b64decode
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal
from uuid import UUID

from msgspec import Struct, json

from domain.errors import Invalid, TooLarge
from domain.events import Code, Event
from domain.thread import events as e
from domain.thread import files, pending
from domain.thread.notes import CLIENT_INSTRUCTIONS
from domain.thread.runs import MAX_MESSAGE_CHARACTERS, check_idle, title_from
from domain.thread.state import Thread

MAX_MESSAGES = 5000
MAX_FILES = 50
MAX_CHARACTERS = 8_000_000

_ENDINGS = {
    "plain": "txt",
    "markdown": "md",
    "msword": "doc",
    "vnd.ms-excel": "xls",
    "vnd.ms-powerpoint": "ppt",
    "vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
}
_IMPORTED = Code("imported")
_INSTRUCTIONS_NOTE = "The person's application gives these instructions, in place of any that it gave before:\n"
_IMPORTED_NOTE = "This conversation began in the person's application, which supplied the earlier messages."


class InlineFile(Struct, frozen=True):
    name: str
    base64: str

    def content(self) -> bytes:
        try:
            return b64decode(self.base64)
        except ValueError:
            raise Invalid("request.invalid", "A file's data is not base64.") from None


class Said(Struct, frozen=True):
    role: Literal["user", "assistant", "system"]
    text: str
    files: tuple[InlineFile, ...] = ()


class Conversation(Struct, frozen=True):
    instructions: str
    earlier: list[Said]
    """The roles alternate, and the last is the assistant's."""
    latest: Said
    key: str
    """A digest of all the messages, with which the run is started."""
    previous_key: str | None
    """The key of the conversation that the last of `earlier` answered."""


def conversation_of(messages: Sequence[Said]) -> Conversation:
    """The keys leave the instructions out, since clients put the time in them."""
    instructions = "\n\n".join(said.text for said in messages if said.role == "system" and said.text.strip())
    spoken = (said for said in messages if said.role != "system" and (said.text.strip() or said.files))
    joined = [_joined(list(group)) for _, group in groupby(spoken, lambda said: said.role)]
    if not joined or joined[-1].role != "user":
        raise Invalid("message.empty", "The last message must be the user's, and not empty.")
    _check_size([Said("system", instructions), *joined])
    digest, keys = hashlib.sha256(), []
    for said in joined:
        digest.update(json.encode([said.role, said.text.strip(), said.files]))
        keys.append(digest.hexdigest())
    return Conversation(instructions, joined[:-1], joined[-1], keys[-1], keys[-3] if len(keys) > 2 else None)


def unsupported(what: str, remedy: str) -> Invalid:
    return Invalid("request.unsupported", f"Lobster does not support {what}. {remedy}")


def client_tools_unsupported() -> Invalid:
    return unsupported("tools that the client runs", "The agent runs its own. Add yours as an MCP server.")


def address_unsupported() -> Invalid:
    return unsupported("files by address or id", "It fetches nothing, so send the file itself in base64.")


def inline_file(name: str, media_type: str, base64: str) -> InlineFile:
    """One with no name is named for its type."""
    kind, _, subtype = media_type.partition(";")[0].strip().lower().partition("/")
    return InlineFile(name or f"{'picture' if kind == 'image' else 'file'}.{_ENDINGS.get(subtype, subtype)}", base64)


class ImportMessages(Struct, frozen=True):
    """A reply is recorded as a copy, which counts as no model call. A note says where the messages came from."""

    messages: Sequence[tuple[UUID, Said, Sequence[UUID]]]
    """Each with its id, and those of its uploads."""
    after_version: int

    def decide(self, thread: Thread) -> list[Event]:
        check_idle(thread)
        events: list[Event] = [] if _IMPORTED in thread.context.notes else [e.NoteAdded(_IMPORTED, _IMPORTED_NOTE)]
        if not thread.title.title and (title := title_from(self.messages[0][1].text)):
            events.append(e.ThreadRenamed(title, provisional=True))
        for version, (id, said, file_ids) in enumerate(self.messages, self.after_version + len(events) + 1):
            if said.role == "user":
                uploads = [files.with_id(thread, file_id) for file_id in file_ids]
                attached = tuple(e.Attachment(file.file_id, file.name, file.content.image) for file in uploads)
                events.append(e.MessageAdded(id, said.text, attached))
            else:
                parts = (e.Part("text", said.text),)
                events.append(e.ModelAnswered(id, version, e.CallStatus.OK, True, parts=parts, purpose=e.Purpose.COPY))
        return events


class FollowClient(Struct, frozen=True):
    """Takes on the client's choice of agent, and its instructions. As a note, they rank below the agent's own."""

    agent_id: UUID | None
    instructions: str

    def decide(self, thread: Thread) -> list[Event]:
        check_idle(thread)
        events: list[Event] = [] if thread.agent_id == self.agent_id else [e.AgentChosen(self.agent_id)]
        before = thread.context.notes.get(CLIENT_INSTRUCTIONS)
        note = _INSTRUCTIONS_NOTE + (self.instructions or "(none)")
        if note != before and (before or self.instructions):
            events += [
                *pending.abandon(thread, "the person sent a new message"),
                e.NoteAdded(CLIENT_INSTRUCTIONS, note),
            ]
        return events


def _joined(neighbours: list[Said]) -> Said:
    text = "\n\n".join(said.text for said in neighbours if said.text)
    return Said(neighbours[0].role, text, tuple(file for said in neighbours for file in said.files))


def _check_size(messages: Iterable[Said]) -> None:
    lengths, counts = zip(*((len(said.text), len(said.files)) for said in messages), strict=True)
    if max(lengths) > MAX_MESSAGE_CHARACTERS:
        raise TooLarge("message.too_long", f"A message holds at most {MAX_MESSAGE_CHARACTERS:,} characters.")
    if sum(lengths) > MAX_CHARACTERS or sum(counts) > MAX_FILES:
        why = f"A conversation holds at most {MAX_CHARACTERS:,} characters and {MAX_FILES} files."
        raise TooLarge("conversation.too_long", why)
