"""The server's side of reading."""

import asyncio

import structlog

from app.content.reading import refusals
from app.content.reading.document import Document
from app.content.reading.limits import MAX_FILE_BYTES
from app.content.reading.signatures import signature_type
from app.content.worker import WorkerFailed, Workers
from domain.errors import Invalid, TooLarge

log = structlog.get_logger()

# Text of this size is read in a few milliseconds, so it need not start a process or queue behind a workbook.
_SMALL_TEXT_BYTES = 64 << 10


class Reader:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    async def read(self, name: str, data: bytes) -> Document:
        check_size(data)
        if len(data) <= _SMALL_TEXT_BYTES and signature_type(name, data) is None:
            return await asyncio.to_thread(_read_small_text, name, data)
        try:
            document: Document = await self._workers.run("app.content.reading.formats:read", name, data)
        except WorkerFailed as failure:
            log.warning("file.unreadable", where=str(failure))
            raise refusals.damaged() from None
        return document


def check_size(data: bytes) -> None:
    if not data:
        raise Invalid("file.empty", "The file is empty. Check that it was saved, and upload it again.")
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge("file.too_large", f"The file is larger than {MAX_FILE_BYTES >> 20} MB. Split it.")


def _read_small_text(name: str, data: bytes) -> Document:
    from app.content.reading import text

    return text.read(name, data)
