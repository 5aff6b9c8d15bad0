"""Large payloads, each sealed with its stream's key and named by its ciphertext's digest."""

import asyncio
import hashlib
import re
from uuid import UUID

from eventsourcing.persistence import Cipher

from app.content.blob_store import BlobStore
from domain.errors import Unavailable
from domain.events import Code


class Blobs:
    def __init__(self, store: BlobStore) -> None:
        self.store = store
        self._writes: dict[asyncio.Future[Code], UUID] = {}

    async def put(self, stream_id: UUID, cipher: Cipher, data: bytes) -> Code:
        """Returns once the blob is stored, so an event may then refer to it."""

        async def write() -> Code:
            sealed = await asyncio.to_thread(cipher.encrypt, data)
            blob = await _digest(sealed)
            await self.store.write(_name(stream_id, blob), sealed)
            return blob

        writing = asyncio.ensure_future(write())
        self._writes[writing] = stream_id
        writing.add_done_callback(self._writes.pop)
        try:
            return await asyncio.shield(writing)
        except OSError as error:
            raise Unavailable("blob.unwritable", f"The file could not be stored: {error.strerror}.") from error

    async def get(self, stream_id: UUID, cipher: Cipher, blob: Code) -> bytes:
        try:
            return await asyncio.to_thread(cipher.decrypt, await self.store.read(_name(stream_id, blob)))
        except (OSError, ValueError) as error:
            raise Unavailable("blob.unreadable", "The stored file is missing or damaged.") from error

    async def is_intact(self, stream_id: UUID, blob: Code) -> bool:
        return await self._intact(stream_id, blob) is not None

    async def copy_all(self, stream_id: UUID, target: "Blobs") -> int:
        """Copies those that are intact, still sealed, and returns their number."""
        count = 0
        for blob in map(Code, await self._names_in(_folder(stream_id), digits=64)):
            if (sealed := await self._intact(stream_id, blob)) is not None:
                await target.store.write(_name(stream_id, blob), sealed)
                count += 1
        return count

    async def remove_all(self, stream_id: UUID) -> None:
        """First waits for writes on their way, which go on even if their caller was cancelled."""
        if writes := [writing for writing, owner in self._writes.items() if owner == stream_id]:
            await asyncio.wait(writes)
        await self.store.remove(_folder(stream_id))

    async def shards(self) -> list[str]:
        """The folders over which the streams' folders are spread."""
        return await self._names_in("", digits=2)

    async def streams_in(self, shard: str) -> list[UUID]:
        """Those that have a folder."""
        return [UUID(name) for name in await self._names_in(shard, digits=32)]

    async def _names_in(self, folder: str, digits: int) -> list[str]:
        return [name for name in await self.store.children(folder) if re.fullmatch("[0-9a-f]" * digits, name)]

    async def _intact(self, stream_id: UUID, blob: Code) -> bytes | None:
        try:
            sealed = await self.store.read(_name(stream_id, blob))
        except FileNotFoundError:
            return None
        return sealed if await _digest(sealed) == blob else None


async def _digest(sealed: bytes) -> Code:
    return Code((await asyncio.to_thread(hashlib.sha256, sealed)).hexdigest())


def _folder(stream_id: UUID) -> str:
    return f"{stream_id.hex[:2]}/{stream_id.hex}"


def _name(stream_id: UUID, blob: Code) -> str:
    return f"{_folder(stream_id)}/{blob}"
