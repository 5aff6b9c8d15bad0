"""A thread's uploads and artifacts. Once stored, both have the same routes."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from litestar import Response, delete, get, patch, post
from litestar.params import Parameter
from msgspec import Struct

from app.api.http import downloads
from app.api.http.call import USER, Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, window
from app.api.http.router import Router
from app.api.http.uploads import MAX_FORM_BYTES, UploadForm
from app.api.threads.threads import command
from app.log.stream import Stream
from domain.errors import NotFound
from domain.thread.events import FileEvent
from domain.thread.files import ArchiveFile, RemoveFile
from domain.thread.state import Thread
from projections import file_versions, files
from projections.tables import Page, Window

FileVersion = Annotated[int | None, Parameter(ge=1, le=10**9, description="The latest by default")]
_PREVIEWED_CHARACTERS = {"text/plain": 1_000_000, "text/html": 20_000_000}
_UTF_8_BYTES = 4


class File(Struct):
    id: UUID
    name: str
    version: int
    media_type: str
    size: int
    characters: int
    updated_at: datetime | None = None
    unread_pages: list[int] = []
    """Of a new upload: the scanned pages that could not be read."""


class Filing(Struct, forbid_unknown_fields=True):
    archived: bool


class TextPart(Struct):
    text: str
    characters: int


@post("/threads/{thread_id:uuid}/files", request_max_body_size=MAX_FORM_BYTES)
async def upload_file(request: Call, thread_id: UUID, data: UploadForm) -> File:
    """Add a file to a thread. If its name is in use, it gets a number."""
    stream, _ = await request.own_thread(thread_id)
    file, node = data.file, request.node
    async with node.workspace.large_files.long_slot(data.size):
        event, unread = await node.uploads.add(stream, request.user, file.filename, await file.read())
    return _file(event, unread_pages=unread)


@get("/threads/{thread_id:uuid}/files")
async def list_uploads(
    request: Call, thread_id: UUID, archived: bool = False, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[File]:
    return await _of_thread(request, thread_id, window(limit, cursor), uploaded=True, archived=archived)


@get("/threads/{thread_id:uuid}/artifacts")
async def list_artifacts(
    request: Call, thread_id: UUID, archived: bool = False, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[File]:
    return await _of_thread(request, thread_id, window(limit, cursor), uploaded=False, archived=archived)


def _routes_of(noun: str) -> Router:
    @get("/download", name=f"download_{noun}", media_type="application/octet-stream")
    async def download(request: Call, file_id: UUID, version: FileVersion = None) -> Response[bytes]:
        stream, file = await _find(request, noun, file_id, version)
        return downloads.attachment(file.name, await request.node.workspace.outgoing(stream, file.content))

    @get("/preview", name=f"preview_{noun}", media_type="application/octet-stream")
    async def preview(request: Call, file_id: UUID, version: FileVersion = None) -> Response[bytes]:
        """HTML, PDF, pictures and text, inline and sandboxed."""
        stream, file = await _find(request, noun, file_id, version)
        workspace, content = request.node.workspace, file.content
        limit = _PREVIEWED_CHARACTERS.get(downloads.preview_type(content.media_type), 0)

        async def in_utf_8() -> bytes:
            return (await workspace.text(stream, content, 0, limit)).encode()

        if limit:
            data = await workspace.large_files.outgoing(min(content.size, _UTF_8_BYTES * limit), in_utf_8)
        else:
            data = await workspace.outgoing(stream, content)
        return downloads.inline(file.name, data, content.media_type, request.header(b"user-agent") or "")

    @get("/text", name=f"read_{noun}")
    async def read(
        request: Call,
        file_id: UUID,
        version: FileVersion = None,
        offset: Annotated[int, Parameter(ge=0)] = 0,
        limit: Annotated[int, Parameter(ge=1, le=1_000_000)] = 100_000,
    ) -> TextPart:
        """The text that the agent reads, by characters."""
        stream, file = await _find(request, noun, file_id, version)
        return TextPart(await request.node.workspace.text(stream, file.content, offset, limit), file.content.characters)

    @get("/versions", name=f"list_{noun}_versions")
    async def versions(request: Call, file_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None) -> Page[File]:
        stream, _ = await _find(request, noun, file_id)
        page = await file_versions.of_file(request.node.log.pool, file_id, window(limit, cursor))
        return await _listed(request, stream.id, page)

    @patch("/", name=f"update_{noun}")
    async def update(request: Call, file_id: UUID, data: Filing) -> File:
        """An archived file leaves the lists, and the agent's index."""
        stream, file = await _find(request, noun, file_id)
        await command(request, stream, ArchiveFile(file_id, data.archived))
        return _file(file)

    @delete("/", name=f"delete_{noun}")
    async def remove(request: Call, file_id: UUID) -> None:
        stream, _ = await _find(request, noun, file_id)
        await command(request, stream, RemoveFile(file_id))

    return Router(f"/{noun}s/{{file_id:uuid}}", route_handlers=[download, preview, read, versions, update, remove])


async def _find(call: Call, noun: str, file_id: UUID, version: int | None = None) -> tuple[Stream[Thread], FileEvent]:
    pool = await call.node.views.settled()
    row = await files.find(pool, file_id)
    stream = await call.own_thread_of(noun, row["thread_id"] if row else None)
    assert row
    event_version = row["last_event"]
    if version:
        if not (found := (await file_versions.of_file(pool, file_id, Window(1, version - 1))).items):
            raise NotFound("version")
        event_version = found[0]["event"]
    [event] = await call.node.log.events([(stream.id, event_version)])
    assert isinstance(event, FileEvent)
    return stream, event


async def _of_thread(call: Call, thread_id: UUID, wanted: Window, *, uploaded: bool, archived: bool) -> Page[File]:
    await call.own_thread(thread_id)
    pool = await call.node.views.settled()
    page = await files.of_thread(pool, thread_id, wanted, uploaded=uploaded, archived=archived)
    return await _listed(call, thread_id, page)


async def _listed(call: Call, thread_id: UUID, page: Page[Any]) -> Page[File]:
    stored = await call.node.log.pick((thread_id, row["event"]) for row in page.items)
    return page.map(lambda row: stored[thread_id, row["event"]].record).map(lambda r: _file(r.event, updated_at=r.at))


def _file(event: FileEvent, **more: Any) -> File:
    content = event.content
    return File(event.file_id, event.name, event.version, content.media_type, content.size, content.characters, **more)


router = Router(
    "/",
    route_handlers=[upload_file, list_uploads, list_artifacts, _routes_of("file"), _routes_of("artifact")],
    opt=USER,
    tags=["Files"],
)
