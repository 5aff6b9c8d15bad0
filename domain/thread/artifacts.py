"""Artifacts: the named, versioned files that an agent writes in a thread."""

import re
import unicodedata
from uuid import UUID

from msgspec import Struct

from domain.errors import Invalid
from domain.events import Code, Event
from domain.thread.events import ArtifactWritten
from domain.thread.state import Thread

MAX_NAME_BYTES = 255
# Separators, control characters, and the marks that make "txt.exe" read as "exe.txt".
_FORBIDDEN = re.compile(r"[/\\\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def file_name(given: str) -> str:
    name = unicodedata.normalize("NFC", given).strip().removeprefix("./")
    if not name.strip(".") or _FORBIDDEN.search(name) or len(name.encode()) > MAX_NAME_BYTES:
        raise Invalid(
            "file.bad_name",
            f"A file needs a plain name such as report.md: no folders, and at most {MAX_NAME_BYTES} bytes.",
        )
    return name


class WriteArtifact(Struct, frozen=True):
    """Writing to a name that is in use makes a new version."""

    new_id: UUID
    name: str
    blob: Code
    size: int

    def decide(self, thread: Thread) -> list[Event]:
        last = thread.artifacts.get(self.name)
        artifact_id, version = (last.artifact_id, last.version + 1) if last else (self.new_id, 1)
        return [ArtifactWritten(artifact_id, version, self.blob, self.size, self.name)]
