"""A thread as a document, in Markdown or for Word."""

from typing import Literal
from uuid import UUID

from litestar import Response, get

from app.api.http import downloads
from app.api.http.call import USER, Call
from app.api.http.paging import window
from app.api.http.router import Router
from app.api.threads.transcript import read_transcript
from app.content.large_files import Spool
from app.log.pages import PAGE
from app.log.stream import Stream
from app.node import Node
from domain.thread.files import upload_name
from domain.thread.state import Thread
from domain.thread.transcript import markdown_sections

Format = Literal["md", "docx"]


@get("/threads/{thread_id:uuid}/export", media_type="application/octet-stream")
async def export_thread(request: Call, thread_id: UUID, format: Format = "md") -> Response[bytes]:
    stream, thread = await request.own_thread(thread_id)
    title = thread.title.title or "Lobster"
    name = upload_name(title.replace("/", "_").replace("\\", "_") + f".{format}")
    return downloads.attachment(name, await exported(request.node, stream, title, format))


async def exported(node: Node, stream: Stream[Thread], title: str, format: Format) -> bytes | Spool:
    """The whole transcript is in memory meanwhile, so a large thread counts as a large file."""

    async def render() -> bytes:
        pages = [await read_transcript(node, stream, window(PAGE, None))]
        while cursor := pages[-1].next:
            pages.append(await read_transcript(node, stream, window(PAGE, cursor)))
        sections = markdown_sections(title, (message for page in pages for message in page.items))
        if format == "md":
            return ("\n\n".join(sections) + "\n").encode()
        document: bytes = await node.workspace.compute("render_sections", sections)
        return document

    return await node.workspace.large_files.outgoing(stream.stored_bytes, render, long=format == "docx")


router = Router("/", route_handlers=[export_thread], opt=USER, tags=["Messages"])
