"""Adds, reads and deletes documents. No stream is cached, so no node keeps the name or the key of a deleted one."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from msgspec import msgpack

from app.configuration.catalogue import Catalogue
from app.content.blobs import Blobs
from app.content.reading.reader import check_size
from app.erasure.custody import Custodian
from app.knowledge.bases import Base, Bases
from app.log.audit import Audit
from app.log.change import Change
from app.log.log import Log
from app.log.stream import Stream
from app.views.projector import Projector
from domain.erasure.holdings import DOCUMENT
from domain.errors import Conflict, NotFound, Unavailable
from domain.events import Code, Event
from domain.knowledge import documents as d
from domain.knowledge.bases import MAX_DOCUMENTS, MAX_PERSONAL_DOCUMENTS, PersonalBase
from domain.knowledge.documents import Document
from domain.knowledge.passages import Mark, Passage
from domain.thread.files import upload_name
from projections import knowledge_documents

_ABANDONED_AFTER = timedelta(minutes=10)


class Documents:
    def __init__(
        self,
        log: Log,
        views: Projector,
        blobs: Blobs,
        audit: Audit,
        catalogue: Catalogue,
        bases: Bases,
        custodian: Custodian,
    ) -> None:
        self._log = log
        self._views = views
        self._blobs = blobs
        self._audit = audit
        self._catalogue = catalogue
        self._bases = bases
        self._custodian = custodian
        self.arrived = asyncio.Event()
        """Set when this node has stored a document."""

    async def open(self, document_id: UUID) -> tuple[Stream[Document], Document]:
        stream = self._stream(document_id)
        await stream.refresh()
        return stream, _present(stream.state)

    async def add(
        self, base: Base, name: str, data: bytes, actor_id: UUID | None, source: d.Source | None = None
    ) -> UUID:
        """Returns once the bytes are on disk. Indexing follows in the background."""
        check_size(data)
        pool = await self._views.settled()
        owner_id = base.value.owner_id if isinstance(base.value, PersonalBase) else None
        limit = MAX_PERSONAL_DOCUMENTS if owner_id else MAX_DOCUMENTS
        if await knowledge_documents.count(pool, base.id) >= limit:
            raise Conflict("knowledge_base.full", f"This knowledge base can hold {limit:,} documents.")
        document_id = uuid4()
        while await knowledge_documents.between(pool, *Mark.of(document_id, 1).ids):  # or a mark would name two
            document_id = uuid4()

        def decide(change: Change[Document]) -> None:
            change.add(d.DocumentAdded(base.id, owner_id, len(data), source is not None, upload_name(name), source))
            self._audit.record_with(change, "document.added", base_id=str(base.id))

        await (stream := self._stream(document_id)).change(decide, actor_id)
        try:
            await self.record(stream, d.DocumentStored(await self.put(stream, data)), actor_id)
        except Unavailable:
            await self.delete(document_id, None)
            raise
        self.arrived.set()
        return document_id

    async def record(self, stream: Stream[Document], event: Event, actor_id: UUID | None = None) -> None:
        def decide(change: Change[Document]) -> None:
            if d.is_news(_present(change.state), event):
                change.add(event)

        try:
            await stream.change(decide, actor_id)
        except NotFound:  # it was deleted meanwhile, perhaps before the event's blobs were written
            await self._remove_blobs_if_erased(stream)
            raise

    async def delete(self, document_id: UUID, actor_id: UUID | None) -> None:
        """Destroys the key, unless a legal hold keeps it. Asking again is harmless."""
        await (stream := self._stream(document_id)).refresh()
        if (document := stream.state) is None:
            raise NotFound("document")
        erase_unless_held = await self._custodian.erasing(DOCUMENT, document.owner_id)

        def decide(change: Change[Document]) -> None:
            if change.state and not change.state.deleted:
                if not erase_unless_held(change):
                    change.add(d.DocumentDeleted())
                self._audit.record_with(change, "document.deleted", base_id=str(document.base_id))

        await stream.change(decide, actor_id)
        await self._remove_blobs_if_erased(stream)

    async def delete_strays(self, actor_id: UUID | None = None) -> None:
        """Those whose knowledge base was removed, and those whose upload a crash cut short."""
        pool = await self._views.settled()
        used = await knowledge_documents.bases(pool)
        await self._catalogue.refresh()  # only now, so that it knows every base that those documents were added to
        strays = await knowledge_documents.in_bases(pool, [id for id in used if not self._bases.get(id)])
        for document_id in strays + await knowledge_documents.never_stored(pool, datetime.now(UTC) - _ABANDONED_AFTER):
            await self.delete(document_id, actor_id)

    async def original(self, stream: Stream[Document]) -> bytes:
        if not (blob := _present(stream.state).blob):
            raise NotFound("document")
        return await self._blobs.get(stream.id, stream.cipher, blob)

    async def part(self, stream: Stream[Document], part: int) -> list[Passage]:
        data = await self._blobs.get(stream.id, stream.cipher, _present(stream.state).parts[part])
        return msgpack.decode(data, type=list[Passage])

    async def put_part(self, stream: Stream[Document], entries: Sequence[Passage | bytes]) -> Code:
        return await self.put(stream, msgpack.encode(entries))

    async def put(self, stream: Stream[Document], data: bytes) -> Code:
        return await self._blobs.put(stream.id, stream.cipher, data)

    async def _remove_blobs_if_erased(self, stream: Stream[Document]) -> None:
        if stream.erased:
            await self._blobs.remove_all(stream.id)

    def _stream(self, document_id: UUID) -> Stream[Document]:
        return Stream(self._log, document_id, d.evolve, lambda _: None)


def _present(document: Document | None) -> Document:
    if document is None or document.deleted:
        raise NotFound("document")
    return document
