"""Rebuilds all projections side by side, each in a process of its own."""

import asyncio
import gc
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import uvloop

from app.database.connections import open_pool
from app.log.keys import read_keys
from app.views.projectors import projectors
from projections import PROJECTIONS


async def rebuild_all(url: str, master_key_file: Path, only: str | None = None) -> int:
    """Returns the position that all have reached."""
    loop = asyncio.get_running_loop()
    chosen = [projection.name for projection in PROJECTIONS if only in (None, projection.name)]
    with ProcessPoolExecutor(len(chosen), multiprocessing.get_context("spawn")) as processes:
        rebuilds = [loop.run_in_executor(processes, _work, url, master_key_file, name) for name in chosen]
        return min(await asyncio.gather(*rebuilds))


def _work(url: str, master_key_file: Path, name: str) -> int:
    async def rebuild() -> int:
        async with await open_pool(url) as pool:
            async with pool.acquire() as connection:
                keys = await read_keys(connection, master_key_file)
            [projector] = (one for one in projectors(url, pool, keys) if one.name == name)
            return await projector.rebuild()

    gc.freeze()
    gc.set_threshold(20_000)
    return uvloop.run(rebuild())
