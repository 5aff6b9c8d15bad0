"""Which of a thread's files a program is given, and how the files that it writes become artifacts."""

from collections.abc import Iterable
from itertools import count

from msgspec import Struct

from domain.errors import Conflict, TooLarge
from domain.events import Event
from domain.thread import files
from domain.thread.events import FileEvent
from domain.thread.state import Thread

UNASKED_BYTES = 32 << 20
MAX_INPUT_BYTES = 512 << 20


def inputs_for(thread: Thread, code: str) -> tuple[list[FileEvent], list[FileEvent]]:
    """The files to give, and those left out. Each costs time at every call, so large ones must be named in the code."""
    given: list[FileEvent] = []
    left_out: list[FileEvent] = []
    room = UNASKED_BYTES
    for file in sorted(files.by_name(thread).values(), key=lambda file: file.content.size):
        if file.name in code:
            given.append(file)
        elif file.file_id not in thread.archived_files:
            room -= file.content.size
            (given if room >= 0 else left_out).append(file)
    if sum(file.content.size for file in given) > MAX_INPUT_BYTES:
        raise TooLarge("code.inputs_too_large", f"One call can be given {MAX_INPUT_BYTES >> 20} MB. Name fewer files.")
    return given, left_out


def artifact_names(paths: Iterable[str]) -> list[str]:
    """A thread has no folders, so each path gives its last part, with a number if that is taken."""
    names: list[str] = []
    for path in paths:
        names.append(next(name for copy in count(1) if (name := files.upload_name(path, copy)) not in names))
    return names


class WriteArtifacts(Struct, frozen=True):
    """All or none. Their names differ."""

    writes: tuple[files.WriteArtifact, ...]

    def decide(self, thread: Thread) -> list[Event]:
        new = sum(write.name not in thread.artifacts for write in self.writes)
        if new and len(thread.uploads) + len(thread.artifacts) + new > files.MAX_FILES:
            raise Conflict("file.too_many", f"A thread holds at most {files.MAX_FILES} files. Delete some first.")
        return [event for write in self.writes for event in write.decide(thread)]
