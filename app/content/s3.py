"""A blob store in an S3-compatible bucket."""

import asyncio
import errno
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import obstore.store
from obstore.exceptions import BaseError

from app.environment import Bucket
from app.errors import SetupError


class S3Store:
    def __init__(self, bucket: Bucket) -> None:
        self._where = f"the bucket {bucket.name} at {bucket.endpoint}"
        name, _, prefix = bucket.name.partition("/")
        try:
            self._store = obstore.store.S3Store(
                name,
                prefix=prefix or None,
                aws_endpoint_url_s3=bucket.endpoint,  # unlike `endpoint`, no AWS_ variable overrides it
                region=bucket.region,
                access_key_id=bucket.access_key_id,
                secret_access_key=bucket.secret_access_key,
                virtual_hosted_style_request=bucket.in_host_name,
                client_options={"allow_http": True, "timeout": timedelta(minutes=2)},
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=20)},
            )
        except (BaseError, ValueError) as error:
            raise SetupError(f"The LOBSTER_S3_ variables cannot be used: {_summary(error)}") from None

    def __str__(self) -> str:
        return self._where

    async def write(self, name: str, data: bytes) -> None:
        with _as_os_error():
            await self._store.put_async(name, data, use_multipart=False)  # parts would outlive a crash, and erasure

    async def read(self, name: str) -> bytes:
        with _as_os_error():
            data = await (await self._store.get_async(name)).bytes_async()
        return await asyncio.to_thread(data.to_bytes)

    async def children(self, folder: str) -> list[str]:
        with _as_os_error():
            listed = await self._store.list_with_delimiter_async(folder)
        return [
            path.rpartition("/")[2] for path in (*listed["common_prefixes"], *(o["path"] for o in listed["objects"]))
        ]

    async def remove(self, folder: str) -> None:
        with _as_os_error():
            async for objects in self._store.list(folder):
                await self._store.delete_async([one["path"] for one in objects])


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except BaseError as error:
        raise OSError(errno.EIO, "the bucket refused, or did not answer", _summary(error)) from None


def _summary(error: Exception) -> str:
    return " ".join(str(error).partition("\n\nDebug source")[0].split())
