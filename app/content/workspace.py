"""Stores and reads the content of a thread's files: the bytes, and the text or picture that a model gets."""

import asyncio
import mimetypes
from typing import Any

from app.content.blobs import Blobs
from app.content.large_files import LargeFiles, Spool
from app.content.reading import Document, Picture, Reader
from app.content.worker import Workers
from app.log.stream import Stream
from domain.errors import Refusal
from domain.events import Code
from domain.models.requests import Image
from domain.thread.events import TEXT_BLOB_CHARACTERS, Content
from domain.thread.files import opening_of
from domain.thread.state import Thread


class Workspace:
    def __init__(self, blobs: Blobs, workers: Workers) -> None:
        self.reader = Reader(workers)
        self.large_files = LargeFiles()
        self._blobs = blobs
        self._workers = workers

    async def compute(self, function: str, *arguments: object) -> Any:
        """Runs a function of `app.content.writing` in a worker process."""
        return await self._workers.run(f"app.content.writing:{function}", *arguments)

    async def store(self, stream: Stream[Thread], data: bytes, document: Document) -> tuple[Content, str]:
        """Returns the content and its opening words. An event may refer to them from then on."""
        blob = await self._put(stream, data)
        text_blobs = [blob if part == data else await self._put(stream, part) for part in document.parts]
        image = await self.store_picture(stream, document.picture) if document.picture else None
        content = Content(blob, len(data), Code(document.media_type), document.characters, tuple(text_blobs), image)
        return content, opening_of(b"".join(document.parts[:1]).decode())

    async def store_artifact(
        self, stream: Stream[Thread], name: str, data: bytes, text: str | None = None
    ) -> tuple[Content, str]:
        """Give `text` if the file is just that. Otherwise it is read as an upload would be, where it can be."""
        if text is not None:
            guessed = mimetypes.guess_type(name)[0] or ""
            known = guessed in ("text/html", "text/markdown", "image/svg+xml", "application/json")
            return await self.store(stream, data, Document.of(guessed if known else "text/plain", text))
        try:
            document = await self.reader.read(name, data)
        except Refusal:
            document = Document.of("application/octet-stream", "")
        return await self.store(stream, data, document)

    async def store_picture(self, stream: Stream[Thread], picture: Picture) -> Image:
        return Image(await self._put(stream, picture.data), Code(picture.media_type))

    async def bytes_of(self, stream: Stream[Thread], content: Content) -> bytes:
        return await self._blobs.get(stream.id, stream.cipher, content.blob)

    async def outgoing(self, stream: Stream[Thread], content: Content) -> bytes | Spool:
        return await self.large_files.outgoing(content.size, lambda: self.bytes_of(stream, content))

    async def text(self, stream: Stream[Thread], content: Content, offset: int, limit: int) -> str:
        first, skipped = divmod(offset, TEXT_BLOB_CHARACTERS)
        blobs = content.text_blobs[first : (offset + limit - 1) // TEXT_BLOB_CHARACTERS + 1]
        parts = await asyncio.gather(*(self._blobs.get(stream.id, stream.cipher, blob) for blob in blobs))
        return b"".join(parts).decode()[skipped : skipped + limit]

    async def _put(self, stream: Stream[Thread], data: bytes) -> Code:
        return await self._blobs.put(stream.id, stream.cipher, data)
