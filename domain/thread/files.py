"""A thread's files: what its owner uploads, and the versioned artifacts that the agent writes."""

import re
import unicodedata
from itertools import count
from uuid import UUID

from msgspec import Struct

from domain.errors import Conflict, Invalid, NotFound
from domain.events import Event
from domain.models.tokens import head_of
from domain.thread import events as e
from domain.thread.state import Thread

MAX_NAME_BYTES = 255
MAX_FILES = 1000
_OPENING_CHARACTERS = 120
# Separators, control characters, and the marks that make "txt.exe" read as "exe.txt".
_FORBIDDEN = re.compile(r"[/\\\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def file_name(given: str) -> str:
    """The name that a model gave, or a refusal that it can act on."""
    name = unicodedata.normalize("NFC", given).strip().removeprefix("./")
    if not name.strip(".") or _FORBIDDEN.search(name) or len(name.encode()) > MAX_NAME_BYTES:
        raise Invalid(
            "file.bad_name",
            f"A file needs a plain name such as report.md: no folders, and at most {MAX_NAME_BYTES} bytes.",
        )
    return name


def upload_name(given: str, copy: int = 1) -> str:
    """A usable name for any that a browser sends. Some send the whole path."""
    name = _FORBIDDEN.sub("_", re.split(r"[/\\]", unicodedata.normalize("NFC", given))[-1]).strip()
    stem, dot, ending = name.rpartition(".")
    if not stem or len(ending) > 10:
        stem, dot, ending = name, "", ""
    tail = (f" ({copy})" if copy > 1 else "") + dot + ending
    return head_of(stem if stem.strip(".") else "file", MAX_NAME_BYTES - len(tail.encode())) + tail


def opening_of(text: str) -> str:
    return " ".join(text[: 4 * _OPENING_CHARACTERS].split())[:_OPENING_CHARACTERS]


def by_name(thread: Thread) -> dict[str, e.FileEvent]:
    return dict(sorted({**thread.uploads, **thread.artifacts}.items()))


def by_id(thread: Thread) -> dict[UUID, e.FileEvent]:
    """Unlike `by_name`, this has the uploads that an artifact hides."""
    return {file.file_id: file for file in (*thread.uploads.values(), *thread.artifacts.values())}


def in_view(thread: Thread) -> list[e.FileEvent]:
    if not (thread.uploads or thread.artifacts):
        return []
    return [file for file in by_name(thread).values() if file.file_id not in thread.archived_files]


def named(thread: Thread, given: str) -> e.FileEvent:
    """Models change the case and the spaces of a name, so a near match will do if there is just one."""
    name = file_name(given)
    if file := thread.artifacts.get(name) or thread.uploads.get(name):
        return file
    near = [file for other, file in by_name(thread).items() if _loosely(other) == _loosely(name)]
    if len(near) != 1:
        raise Invalid("file.not_found", f"There is no file named {name}. list_files shows what there is.")
    return near[0]


def with_id(thread: Thread, file_id: UUID) -> e.FileEvent:
    if file := by_id(thread).get(file_id):
        return file
    raise NotFound("file")


def described(file: e.FileEvent) -> str:
    return f"{file.name} ({'a picture' if file.content.image else f'{file.content.characters} characters'})"


def _loosely(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def check_room(thread: Thread) -> None:
    if len(thread.uploads) + len(thread.artifacts) >= MAX_FILES:
        raise Conflict("file.too_many", f"A thread holds at most {MAX_FILES} files. Delete some first.")


class AddUpload(Struct, frozen=True):
    """An upload replaces nothing: if its name is in use, it gets a number."""

    file_id: UUID
    name: str
    content: e.Content
    opening: str

    def decide(self, thread: Thread) -> list[Event]:
        check_room(thread)
        names = (upload_name(self.name, copy) for copy in count(1))
        name = next(name for name in names if name not in thread.uploads and name not in thread.artifacts)
        return [e.FileUploaded(self.file_id, 1, self.content, name, self.opening)]


class WriteArtifact(Struct, frozen=True):
    """Writing to an artifact's name makes a new version. An upload of that name stays as it was."""

    new_id: UUID
    name: str
    content: e.Content
    opening: str

    def decide(self, thread: Thread) -> list[Event]:
        last = thread.artifacts.get(self.name)
        file_id, version = (last.file_id, last.version + 1) if last else (self.new_id, 1)
        return [e.ArtifactWritten(file_id, version, self.content, self.name, self.opening)]


class ArchiveFile(Struct, frozen=True):
    file_id: UUID
    archived: bool

    def decide(self, thread: Thread) -> list[Event]:
        with_id(thread, self.file_id)
        changes = self.archived != (self.file_id in thread.archived_files)
        return [e.FileArchived(self.file_id, self.archived)] if changes else []


class RemoveFile(Struct, frozen=True):
    file_id: UUID

    def decide(self, thread: Thread) -> list[Event]:
        return [e.FileRemoved(self.file_id)] if self.file_id in by_id(thread) else []
