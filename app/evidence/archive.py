"""Writes a ZIP file as a stream, and signs all its bytes in its closing comment."""

import asyncio
import hashlib
import zipfile
from collections.abc import AsyncIterator
from typing import IO, cast

from app.evidence.signing import Signer
from domain.evidence.bundle import SEAL_BYTES, SEAL_LABEL

Members = AsyncIterator[tuple[str, bytes | AsyncIterator[bytes]]]
"""The name and the content of each."""

_CHUNK_BYTES = 1 << 20


async def sealed_zip(signer: Signer, members: Members) -> AsyncIterator[bytes]:
    archive = _SealedArchive(signer)
    async for name, content in members:
        async for written in archive.add(name, content):
            yield written
    yield await archive.close()


class _Pipe:
    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: bytes) -> int:
        self.waiting += data
        return len(data)

    def flush(self) -> None:
        """`zipfile` calls this, but the reader decides when bytes leave."""


class _SealedArchive:
    """Compresses and hashes off the event loop. Nothing is written to disk."""

    def __init__(self, signer: Signer) -> None:
        self._signer = signer
        self._pipe = _Pipe()
        self._digest = hashlib.sha256()
        self._zip = zipfile.ZipFile(cast(IO[bytes], self._pipe), "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        self._zip.comment = bytes(SEAL_BYTES)

    async def add(self, name: str, content: bytes | AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """Yields the archive's next bytes."""
        with self._zip.open(name, "w", force_zip64=True) as member:
            async for part in _once(content) if isinstance(content, bytes) else content:
                for start in range(0, len(part), _CHUNK_BYTES):
                    if written := await asyncio.to_thread(self._write, member, part[start : start + _CHUNK_BYTES]):
                        yield written

    async def close(self) -> bytes:
        """Returns the archive's last bytes."""
        await asyncio.to_thread(self._zip.close)
        del self._pipe.waiting[-SEAL_BYTES:]
        return self._drain() + self._signer.sign(seal_message(self._digest.hexdigest())).encode()

    def _write(self, member: IO[bytes], chunk: bytes) -> bytes:
        member.write(chunk)
        return self._drain()

    def _drain(self) -> bytes:
        written = bytes(self._pipe.waiting)
        self._pipe.waiting.clear()
        self._digest.update(written)
        return written


def seal_message(digest: str) -> bytes:
    return b"%b %b" % (SEAL_LABEL, digest.encode())


async def _once(content: bytes) -> AsyncIterator[bytes]:
    yield content
