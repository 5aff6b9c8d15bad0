"""Reads and indexes documents in the background. What is left to do follows from the log, so any node can go on."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from uuid import UUID

import structlog

from app.content.reading import Reader, scan_marker
from app.database.connections import CONNECTION_ERRORS
from app.database.job_lock import job_lock
from app.knowledge.documents import Documents
from app.knowledge.embedder import Embedder, Embedding
from app.knowledge.keywords import Keywords
from app.log.stream import Stream
from app.models.failures import ModelFailure
from app.views.projector import Projector
from domain.errors import Invalid, NotFound, Refusal, TooLarge
from domain.events import Code
from domain.knowledge.documents import KEYWORDS, PART_PASSAGES, Document, DocumentRead, IndexingFailed, PartIndexed
from domain.knowledge.passages import MAX_PASSAGES, cut
from projections import knowledge_documents

Encode = Callable[[list[str]], Awaitable[list[bytes]]]

_ROUND_S = 10
"""After this long the list of work is made again, so that what has arrived meanwhile gets its place."""
_AFTER_OUTAGE_S = 30
_AFTER_REFUSAL_S = 300

log = structlog.get_logger()


class Indexer:
    """Keywords and embeddings are separate jobs, so that a model that is slow or down delays no keyword search."""

    def __init__(
        self, url: str, views: Projector, documents: Documents, reader: Reader, keywords: Keywords, embedder: Embedder
    ) -> None:
        self._url = url
        self._views = views
        self._documents = documents
        self._reader = reader
        self._keywords = keywords
        self._embedder = embedder
        self._idle_at: dict[Code, int] = {}
        """The last change of any document at which a method had nothing to do."""
        self._rest: tuple[Embedding | None, float] = None, 0
        self._retry_at: dict[UUID, float] = {}
        self.keywords_indexed = asyncio.Event()
        """Set when this node may have made documents ready for embedding."""

    async def index_keywords(self) -> None:
        if await self._work(KEYWORDS):
            async with job_lock(self._url, "index keywords") as ours:
                until = time.monotonic() + _ROUND_S
                for document_id, _ in await self._work(KEYWORDS) if ours else ():
                    if time.monotonic() < until:
                        await self._index(document_id, KEYWORDS, self._terms)
            self.keywords_indexed.set()

    async def embed(self) -> None:
        """A document that fails is tried again later. If the model seems to be down, all of them wait."""
        if not (embedding := self._embedder.current()):
            return
        if self._rest[0] is not embedding:
            self._rest, self._retry_at = (embedding, 0), {}
        if time.monotonic() < self._rest[1] or not await self._due(embedding):
            return
        async with job_lock(self._url, "embed") as ours:
            until = time.monotonic() + _ROUND_S
            for document_id in await self._due(embedding) if ours else ():
                if time.monotonic() > until or self._embedder.current() is not embedding:
                    return
                if failure := await self._index(
                    document_id, embedding.method, lambda texts: self._embedder.passages(embedding, texts)
                ):
                    outage = _is_outage(failure)
                    self._retry_at[document_id] = time.monotonic() + (_AFTER_OUTAGE_S if outage else _AFTER_REFUSAL_S)
                    if outage:
                        self._rest = embedding, self._retry_at[document_id]
                        return

    async def _due(self, embedding: Embedding) -> list[UUID]:
        """Those that failed come last, and the one that was tried longest ago first among them."""
        tried = {
            id: self._retry_at.get(id, 0) if failed else -math.inf for id, failed in await self._work(embedding.method)
        }
        return sorted((id for id, at in tried.items() if at <= time.monotonic()), key=tried.__getitem__)

    async def _work(self, method: Code) -> list[tuple[UUID, bool]]:
        pool = await self._views.settled()
        if self._idle_at.get(method, 0) == (last_change := await knowledge_documents.last_change(pool)):
            return []
        if not (rows := await knowledge_documents.unindexed(pool, method)):
            self._idle_at[method] = last_change
        return [(row["id"], row["failed"]) for row in rows]

    async def _index(self, document_id: UUID, method: Code, encode: Encode) -> Refusal | ModelFailure | None:
        """Records a failure, and returns it."""
        failure: Refusal | ModelFailure
        with suppress(NotFound):  # it was deleted meanwhile
            stream, document = await self._documents.open(document_id)
            try:
                await self._index_parts(
                    stream, document if document.parts else await self._read(stream), method, encode
                )
                return None
            except (NotFound, *CONNECTION_ERRORS):
                raise
            except (Refusal, ModelFailure) as error:
                failure = error.with_traceback(None)  # which holds this frame, and the file
            except Exception:  # no document may hold up the ones behind it
                log.exception("indexing.failed", document_id=document_id)
                failure = Invalid("document.failed", "Indexing failed unexpectedly. The server's log has the place.")
            await self._documents.record(stream, IndexingFailed(method, Code(failure.code), failure.message))
            return failure
        return None

    async def _index_parts(self, stream: Stream[Document], document: Document, method: Code, encode: Encode) -> None:
        for part in document.missing(method):
            passages = await self._documents.part(stream, part)
            entries = await encode([passage.searched_text(document.name) for passage in passages])
            blob = await self._documents.put_part(stream, entries)
            await self._documents.record(stream, PartIndexed(method, part, len(entries), blob))

    async def _read(self, stream: Stream[Document]) -> Document:
        assert stream.state
        read = await self._reader.read(stream.state.name, await self._documents.original(stream))
        scans, passages = set(map(scan_marker, read.scans)), []
        for passage in cut("" if read.picture else read.text):
            if passage.text not in scans:
                passages.append(passage)
            if len(passages) > MAX_PASSAGES:
                raise TooLarge("document.too_long", f"It has more than {MAX_PASSAGES:,} passages. Split it.")
            await asyncio.sleep(0)
        if not passages:
            raise Invalid("document.no_text", "It has no text. If it is a scan or a picture, run it through OCR first.")
        parts = [
            await self._documents.put_part(stream, passages[start : start + PART_PASSAGES])
            for start in range(0, len(passages), PART_PASSAGES)
        ]
        await self._documents.record(stream, DocumentRead(tuple(parts), len(passages), len(scans)))
        return stream.state

    async def _terms(self, texts: list[str]) -> list[bytes]:
        entries = []
        for text in texts:
            entries.append(self._keywords.of(text))
            await asyncio.sleep(0)
        return entries


def _is_outage(failure: Refusal | ModelFailure) -> bool:
    """As opposed to a refusal of this document's text."""
    return isinstance(failure, ModelFailure) and failure.status not in (400, 413, 422)
