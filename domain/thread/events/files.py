"""Uploads and artifacts."""

from uuid import UUID

from msgspec import Struct

from domain.events import Code, Event
from domain.models.requests import Image

TEXT_BLOB_CHARACTERS = 1_000_000


class Content(Struct, frozen=True, gc=False):
    """Where a file's bytes are, and what a model can read of it."""

    blob: Code
    size: int
    media_type: Code
    characters: int = 0
    text_blobs: tuple[Code, ...] = ()
    """The text in UTF-8, cut every `TEXT_BLOB_CHARACTERS`, so that reading a part costs only that part."""
    image: Image | None = None

    def blobs(self) -> tuple[Code, ...]:
        return tuple({self.blob, *self.text_blobs, *([self.image.blob] if self.image else [])})


class FileEvent(Event, frozen=True):
    """Uploads and artifacts share one namespace, in which an artifact hides an upload."""

    file_id: UUID
    version: int
    content: Content
    name: str = ""
    opening: str = ""
    """The first words of the text, for the workspace index."""

    def blobs(self) -> tuple[Code, ...]:
        return self.content.blobs()


class FileUploaded(FileEvent, frozen=True):
    topic = "file.uploaded.v1"


class ArtifactWritten(FileEvent, frozen=True):
    topic = "artifact.written.v1"


class FileArchived(Event, frozen=True):
    topic = "file.archived.v1"

    file_id: UUID
    archived: bool


class FileRemoved(Event, frozen=True):
    """Its owner and the agent no longer see any version. Auditors do, until the thread is erased."""

    topic = "file.removed.v1"

    file_id: UUID
