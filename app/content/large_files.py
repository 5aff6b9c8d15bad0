"""Keeps few large files in memory at once. A sealed file is opened whole, which takes a multiple of its size."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from typing import IO
from weakref import WeakSet

from domain.errors import Unavailable

LARGE_BYTES = 1 << 20
_AT_ONCE = 4
_MAX_SPOOLED_BYTES = 4 << 30
_PIECE_BYTES = 256 << 10

Load = Callable[[], Awaitable[bytes]]


class Spool:
    """A file on its way to a client, who may be slow. It has no name on the disk, and goes when this object does."""

    def __init__(self, size: int, file: IO[bytes]) -> None:
        self.size = size
        self._file = file

    def __del__(self) -> None:
        self.close()

    def __aiter__(self) -> "Spool":
        return self

    async def __anext__(self) -> bytes:
        if piece := await asyncio.to_thread(self._file.read, _PIECE_BYTES):
            return piece
        self.close()
        raise StopAsyncIteration

    def fill(self, data: bytes) -> None:
        self.size = self._file.write(data)
        self._file.seek(0)

    def close(self) -> None:
        self.size = 0
        self._file.close()


class LargeFiles:
    def __init__(self, max_spooled_bytes: int = _MAX_SPOOLED_BYTES) -> None:
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._long_slots = asyncio.Semaphore(_AT_ONCE - 1)
        self._spools: WeakSet[Spool] = WeakSet()
        self._max_spooled_bytes = max_spooled_bytes

    def slot(self, size: int) -> AbstractAsyncContextManager[object]:
        """Hold it from before a file is loaded until it is stored. A small file waits for nothing."""
        return self._slots if size > LARGE_BYTES else nullcontext()

    @asynccontextmanager
    async def long_slot(self, size: int) -> AsyncIterator[None]:
        """For work that waits for a worker, a model or another server. It always leaves a slot for copying."""
        async with self._long_slots if size > LARGE_BYTES else nullcontext(), self.slot(size):
            yield

    async def outgoing(self, size: int, load: Load, *, long: bool = False) -> bytes | Spool:
        """`size` is that of what `load` gives, or near it. With `long`, loading takes a long slot."""
        if size <= LARGE_BYTES:
            return await load()
        with self._spool(size) as spool:
            async with self.long_slot(size) if long else self.slot(size):
                await asyncio.to_thread(spool.fill, await load())
        return spool

    async def outgoing_of_any_size(self, load: Load) -> bytes | Spool:
        """For what shows its size only once it is loaded."""
        async with self._slots:
            if len(data := await load()) <= LARGE_BYTES:
                return data
            with self._spool(len(data)) as spool:
                await asyncio.to_thread(spool.fill, data)
        return spool

    @contextmanager
    def _spool(self, size: int) -> Iterator[Spool]:
        if size + sum(spool.size for spool in self._spools) > self._max_spooled_bytes:
            raise _no_room()
        try:
            self._spools.add(spool := Spool(size, tempfile.TemporaryFile()))  # noqa: SIM115
            yield spool
        except OSError as error:
            raise _no_room() from error


def _no_room() -> Unavailable:
    return Unavailable("server.overloaded", "The server has no room for another large download. Try again shortly.")
