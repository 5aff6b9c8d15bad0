"""Rebuilds all projections side by side, each in a process of its own."""

import asyncio
import gc
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import uvloop

from app.database.connections import open_pool
from app.log.keys import read_keys
from app.views.projector import Projector
from projections import PROJECTIONS


async def rebuild_all(url: str, master_key_file: Path, only: str | None = None) -> int:
    """Returns the position that all have reached."""
    loop = asyncio.get_running_loop()
    chosen = [index for index, projection in enumerate(PROJECTIONS) if only in (None, projection.name)]
    with ProcessPoolExecutor(len(chosen), multiprocessing.get_context("spawn")) as processes:
        rebuilds = [loop.run_in_executor(processes, _work, url, master_key_file, index) for index in chosen]
        return min(await asyncio.gather(*rebuilds))


def _work(url: str, master_key_file: Path, index: int) -> int:
    async def rebuild() -> int:
        async with await open_pool(url) as pool:
            async with pool.acquire() as connection:
                keys = await read_keys(connection, master_key_file)
            return await Projector(url, pool, PROJECTIONS[index], keys).rebuild()

    gc.freeze()
    gc.set_threshold(20_000)
    return uvloop.run(rebuild())
