"""A document of a knowledge base. It is a stream, so that one key seals its bytes, its passages and their indexes.

Passages are stored in parts. Each method of search, by keywords or by one embedding model, indexes part after part.
"""

from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from domain.events import Code, Event, Record, StreamErased

PART_PASSAGES = 128
KEYWORDS = Code("keywords.1")
"""Raise the number when the same text should give other terms. Every document is then indexed again."""


class Source(Struct, frozen=True):
    """The file in the document system that a document is a copy of."""

    path: str
    etag: str


class DocumentAdded(Event, frozen=True):
    """It makes the key. The bytes can be sealed only then, and follow in `DocumentStored`."""

    topic = "document.added.v1"

    base_id: UUID
    owner_id: UUID | None
    """That of a personal base."""
    size: int
    synced: bool
    name: str = ""
    source: Source | None = None


class DocumentStored(Event, frozen=True):
    topic = "document.stored.v1"

    blob: Code


class DocumentRead(Event, frozen=True):
    topic = "document.read.v1"

    parts: tuple[Code, ...]
    passages: int
    unread_pages: int
    """How many are scans."""

    def blobs(self) -> tuple[Code, ...]:
        return self.parts


class PartIndexed(Event, frozen=True):
    """The blob has one entry for each passage: the hashes of its terms, or its vector."""

    topic = "document.part_indexed.v1"

    method: Code
    part: int
    passages: int
    blob: Code


class IndexingFailed(Event, frozen=True):
    """Reading counts as a step of `KEYWORDS`."""

    topic = "document.indexing_failed.v1"

    method: Code
    code: Code
    message: str = ""


class IndexingRetried(Event, frozen=True):
    topic = "document.indexing_retried.v1"


class DocumentDeleted(Event, frozen=True):
    """A legal hold keeps its key. Nobody sees it any more, and it is erased once the hold is released."""

    topic = "document.deleted.v1"


class Document(Struct, frozen=True):
    base_id: UUID
    owner_id: UUID | None
    name: str
    size: int
    synced: bool
    blob: Code | None = None
    parts: tuple[Code, ...] = ()
    passages: int = 0
    indexed: frozenset[tuple[Code, int]] = frozenset()
    failure: IndexingFailed | None = None
    deleted: bool = False

    def missing(self, method: Code) -> list[int]:
        return [part for part in range(len(self.parts)) if (method, part) not in self.indexed]


def evolve(document: Document | None, record: Record) -> Document | None:
    event = record.event
    if document is None:
        if isinstance(event, DocumentAdded):
            return Document(event.base_id, event.owner_id, event.name, event.size, event.synced)
        return None
    match event:
        case DocumentStored():
            return replace(document, blob=event.blob)
        case DocumentRead():
            return replace(document, parts=event.parts, passages=event.passages)
        case PartIndexed():
            return replace(document, indexed=document.indexed | {(event.method, event.part)}, failure=None)
        case IndexingFailed():
            return replace(document, failure=event)
        case IndexingRetried():
            return replace(document, failure=None)
        case DocumentDeleted() | StreamErased():
            return Document(document.base_id, document.owner_id, "", 0, document.synced, deleted=True)
    return document


def is_news(document: Document, event: Event) -> bool:
    """Work that two nodes did at once, and a failure that only repeats, are recorded once."""
    match event:
        case DocumentRead():
            return not document.parts
        case PartIndexed():
            return (event.method, event.part) not in document.indexed
        case IndexingFailed():
            known = document.failure
            return not (known and known.method == event.method and known.code == event.code)
        case IndexingRetried():
            return document.failure is not None
    return True
