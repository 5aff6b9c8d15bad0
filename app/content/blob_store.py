"""Where sealed blobs lie. A name is `shard/stream/digest`, and a store's failures are all OSError."""

import asyncio
import contextlib
import shutil
from pathlib import Path
from typing import NamedTuple, Protocol

from app.content.disk import replace_durably, write_durably
from app.environment import Environment


class BlobStore(Protocol):
    async def write(self, name: str, data: bytes) -> None:
        """Returns once the data would survive a power cut."""

    async def read(self, name: str) -> bytes:
        """Raises FileNotFoundError if there is none."""

    async def children(self, folder: str) -> list[str]:
        """The last parts of the names of the files and folders in it."""

    async def remove(self, folder: str) -> None:
        """With all that is in it. It need not exist."""


def open_blob_store(environment: Environment) -> BlobStore:
    if environment.bucket is None:
        return FolderStore(environment.blob_dir)
    from app.content.s3 import S3Store

    return S3Store(environment.bucket)


class FolderStore(NamedTuple):
    root: Path

    def __str__(self) -> str:
        return str(self.root)

    async def write(self, name: str, data: bytes) -> None:
        try:
            await asyncio.to_thread(write_durably, self.root / name, data)
        except FileExistsError:  # a restore mends a damaged blob
            await asyncio.to_thread(replace_durably, self.root / name, data)

    async def read(self, name: str) -> bytes:
        return await asyncio.to_thread((self.root / name).read_bytes)

    async def children(self, folder: str) -> list[str]:
        try:
            return await asyncio.to_thread(lambda: [path.name for path in (self.root / folder).iterdir()])
        except FileNotFoundError:
            return []

    async def remove(self, folder: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            await asyncio.to_thread(shutil.rmtree, self.root / folder)
