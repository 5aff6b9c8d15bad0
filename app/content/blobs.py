"""Large payloads on local disk, each sealed with its stream's key and named by its ciphertext's digest."""

import asyncio
import contextlib
import hashlib
import shutil
from pathlib import Path
from uuid import UUID

from eventsourcing.persistence import Cipher

from app.content.disk import write_durably
from domain.errors import Unavailable
from domain.events import Code

SHARDS = [f"{number:02x}" for number in range(256)]


class Blobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writes: dict[asyncio.Future[Code], UUID] = {}

    async def put(self, stream_id: UUID, cipher: Cipher, data: bytes) -> Code:
        """Returns once the blob is on disk, so an event may then refer to it."""

        def write() -> Code:
            sealed = cipher.encrypt(data)
            blob = Code(hashlib.sha256(sealed).hexdigest())
            write_durably(self._of(stream_id) / blob, sealed)
            return blob

        writing = asyncio.get_running_loop().run_in_executor(None, write)
        self._writes[writing] = stream_id
        writing.add_done_callback(self._writes.pop)
        try:
            return await asyncio.shield(writing)
        except OSError as error:
            raise Unavailable("blob.unwritable", f"The file could not be stored: {error.strerror}.") from error

    async def get(self, stream_id: UUID, cipher: Cipher, blob: Code) -> bytes:
        try:
            return await asyncio.to_thread(lambda: cipher.decrypt((self._of(stream_id) / blob).read_bytes()))
        except (OSError, ValueError) as error:
            raise Unavailable("blob.unreadable", "The stored file is missing or damaged.") from error

    async def is_intact(self, stream_id: UUID, blob: Code) -> bool:
        def digest() -> str | None:
            with contextlib.suppress(FileNotFoundError), (self._of(stream_id) / blob).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
            return None

        return await asyncio.to_thread(digest) == blob

    async def remove_all(self, stream_id: UUID) -> None:
        """First waits for writes on their way, which go on even if their caller was cancelled."""
        if writes := [writing for writing, owner in self._writes.items() if owner == stream_id]:
            await asyncio.wait(writes)
        with contextlib.suppress(FileNotFoundError):
            await asyncio.to_thread(shutil.rmtree, self._of(stream_id))

    async def streams_in(self, shard: str) -> list[UUID]:
        """Those that have a folder."""
        pattern = f"{shard}/{'[0-9a-f]' * 32}"
        return await asyncio.to_thread(lambda: [UUID(folder.name) for folder in self._folder.glob(pattern)])

    def _of(self, stream_id: UUID) -> Path:
        return self._folder / stream_id.hex[:2] / stream_id.hex
