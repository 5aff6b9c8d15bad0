"""Lets one node at a time do a job. It only saves effort: appends keep the outcome right if two ever overlap."""

import asyncio
import contextlib
import zlib
from collections.abc import AsyncIterator

from app.database.connections import CONNECTION_ERRORS, JOB_LOCK_SPACE, connect

_HEARTBEAT_S = 2
_FROZEN_AFTER = "10s"


@contextlib.asynccontextmanager
async def job_lock(url: str, job: str) -> AsyncIterator[bool]:
    """Yields whether the job is ours. A node that dies or freezes loses it."""
    connection = await connect(url, idle_session_timeout=_FROZEN_AFTER)

    async def beat() -> None:
        with contextlib.suppress(*CONNECTION_ERRORS):
            while True:
                await asyncio.sleep(_HEARTBEAT_S)
                await connection.execute("select")

    beating = asyncio.create_task(beat())
    try:
        key = zlib.crc32(job.encode()) >> 1
        yield await connection.fetchval("select pg_try_advisory_lock($1, $2)", JOB_LOCK_SPACE, key)
    finally:
        beating.cancel()
        connection.terminate()
