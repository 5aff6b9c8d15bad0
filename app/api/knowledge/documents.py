"""The documents of a knowledge base, and the progress of their indexing."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any, Literal
from uuid import UUID

from litestar import Response, delete, get, post
from msgspec import Struct

from app.api.http import downloads
from app.api.http.call import SIGNED_IN, Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.http.router import Router
from app.api.http.uploads import MAX_FORM_BYTES, UploadForm
from app.knowledge.bases import Base
from app.log.stream import Stream
from domain.errors import Conflict, NotFound
from domain.identity.permissions import Permission, require
from domain.knowledge.bases import PersonalBase
from domain.knowledge.documents import KEYWORDS, Document, DocumentAdded, IndexingFailed, IndexingRetried
from domain.knowledge.sync import Syncing
from projections import knowledge_documents
from projections.tables import Page

Purpose = Literal["list", "read", "change"]


class Cause(Struct):
    code: str
    message: str


class KnowledgeDocument(Struct):
    id: UUID
    name: str
    path: str | None
    """In the document system, if it is synced from there."""
    size: int
    added_at: datetime
    status: Literal["waiting", "indexing", "embedding", "ready", "failed"]
    passages: int | None
    indexed: int
    embedded: int
    unread_pages: int | None
    failure: Cause | None


class IndexingProgress(Struct):
    documents: int
    waiting: int
    failed: int
    passages: int
    indexed: int
    embedded: int


@post("/documents", request_max_body_size=MAX_FORM_BYTES)
async def add_document(request: Call, base_id: UUID, data: UploadForm) -> KnowledgeDocument:
    """Replies once the file is stored. It is indexed in the background."""
    base, documents = await _base(request, base_id, "change"), request.node.knowledge.documents
    async with request.node.workspace.large_files.slot(data.size):
        document_id = await documents.add(base, data.file.filename, await data.file.read(), request.user.id)
    return await _one(request, document_id)


@get("/documents")
async def list_documents(
    request: Call, base_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[KnowledgeDocument]:
    """The newest first."""
    await _base(request, base_id, "list")
    pool, method = await request.node.views.settled(), request.node.knowledge.embedder.method
    page = await knowledge_documents.of_base(pool, base_id, method, window(limit, cursor))
    return Page(await _shown(request, page.items), page.next)


@get("/progress")
async def get_indexing_progress(request: Call, base_id: UUID) -> IndexingProgress:
    await _base(request, base_id, "list")
    pool, method = await request.node.views.settled(), request.node.knowledge.embedder.method
    return shaped(IndexingProgress, await knowledge_documents.totals(pool, base_id, method))


@get("/documents/{document_id:uuid}")
async def get_document(request: Call, base_id: UUID, document_id: UUID) -> KnowledgeDocument:
    await _document(request, base_id, document_id, "list")
    return await _one(request, document_id)


@get("/documents/{document_id:uuid}/download")
async def download_document(request: Call, base_id: UUID, document_id: UUID) -> Response[bytes]:
    stream, document = await _document(request, base_id, document_id, "read")
    load = partial(request.node.knowledge.documents.original, stream)
    return downloads.attachment(document.name, await request.node.workspace.large_files.outgoing(document.size, load))


@post("/documents/{document_id:uuid}/retry", status_code=200)
async def retry_document(request: Call, base_id: UUID, document_id: UUID) -> KnowledgeDocument:
    """Try a document that failed again."""
    stream, _ = await _document(request, base_id, document_id, "change")
    await request.node.knowledge.documents.record(stream, IndexingRetried(), request.user.id)
    return await _one(request, document_id)


@delete("/documents/{document_id:uuid}")
async def delete_document(request: Call, base_id: UUID, document_id: UUID) -> None:
    """Replies once its key is destroyed."""
    _, document = await _document(request, base_id, document_id, "change")
    if document.synced and base_id in request.node.knowledge.sync.folders():
        raise Conflict("document.synced", "The next sync would bring it back. Remove it from the folder instead.")
    await request.node.knowledge.documents.delete(document_id, request.user.id)
    await request.node.knowledge.index.follow()


@post("/sync", status_code=202)
async def sync_folder(request: Call, base_id: UUID) -> Syncing:
    """Ask for a sync now. It is done once `requested` is false again."""
    await _base(request, base_id, "change")
    return await request.node.knowledge.sync.request(base_id, request.user.id)


@get("/sync")
async def get_folder_sync(request: Call, base_id: UUID) -> Syncing:
    await _base(request, base_id, "list")
    return await request.node.knowledge.sync.state(base_id)


async def _base(call: Call, base_id: UUID, purpose: Purpose) -> Base:
    await call.node.catalogue.refresh()
    bases, held = call.node.knowledge.bases, call.permissions
    base = bases.get(base_id)
    personal = base is not None and isinstance(base.value, PersonalBase)
    reads = Permission.CHAT in held and base_id in bases.readable(call.user)
    manages = not personal and not held.isdisjoint({Permission.KNOWLEDGE_BASE_READ, Permission.KNOWLEDGE_BASE_WRITE})
    if base is None or not (reads or (manages and purpose != "read")):
        raise NotFound("knowledge_base")
    if purpose == "change":
        require(Permission.KNOWLEDGE_BASE_CREATE if personal else Permission.KNOWLEDGE_BASE_WRITE, held)
    return base


async def _document(
    call: Call, base_id: UUID, document_id: UUID, purpose: Purpose
) -> tuple[Stream[Document], Document]:
    await _base(call, base_id, purpose)
    stream, document = await call.node.knowledge.documents.open(document_id)
    if document.base_id != base_id:
        raise NotFound("document")
    return stream, document


async def _one(call: Call, document_id: UUID) -> KnowledgeDocument:
    rows = await knowledge_documents.one(
        await call.node.views.settled(), document_id, call.node.knowledge.embedder.method
    )
    if not rows:
        raise NotFound("document")
    return (await _shown(call, rows))[0]


async def _shown(call: Call, rows: Sequence[Any]) -> list[KnowledgeDocument]:
    await call.node.knowledge.index.follow()  # so that the agent has the tool for what is shown as ready
    method = call.node.knowledge.embedder.method
    failed = {row["id"]: row["failed_version"] for row in rows if row["failed_method"] in (KEYWORDS, method)}
    stored = await call.node.log.pick([*((row["id"], 1) for row in rows), *failed.items()])
    shown = []
    for row in rows:
        added, failure = stored[row["id"], 1].record.event, stored[row["id"], failed.get(row["id"], 1)].record.event
        assert isinstance(added, DocumentAdded)
        cause = Cause(failure.code, failure.message) if isinstance(failure, IndexingFailed) else None
        path, status = added.source.path if added.source else None, _status(row, embeds=method is not None)
        shown.append(shaped(KnowledgeDocument, row, name=added.name, path=path, status=status, failure=cause))
    return shown


def _status(row: Any, *, embeds: bool) -> str:
    if row["failed_method"] == KEYWORDS:
        return "failed"
    if row["passages"] is None:
        return "waiting"
    if row["indexed"] < row["passages"]:
        return "indexing"
    return "embedding" if embeds and row["embedded"] < row["passages"] else "ready"


router = Router(
    "/knowledge-bases/{base_id:uuid}",
    opt=SIGNED_IN,
    route_handlers=[
        add_document,
        list_documents,
        get_indexing_progress,
        get_document,
        download_document,
        retry_document,
        delete_document,
        sync_folder,
        get_folder_sync,
    ],
)
