"""Finds active runs that nothing drives, and takes them over.

A node is alive while its database session holds its advisory lock. PostgreSQL frees the lock at once when the
process dies, and after `idle_session_timeout` when it freezes.
"""

import asyncio
from typing import NamedTuple

import structlog

from app.log.configuration import Catalogue
from app.log.database import NODE_LOCK_SPACE
from app.log.log import Log
from app.log.projector import Projector
from app.log.repository import Repository
from app.runtime.runner import Runner
from domain.thread.state import Thread
from projections import runs

log = structlog.get_logger()


class Recovery(NamedTuple):
    log: Log
    views: Projector
    catalogue: Catalogue
    threads: Repository[Thread]
    runner: Runner

    async def sweep(self) -> None:
        await self.log.writer.connected.wait()
        await self.catalogue.settle()
        await self.views.catch_up()
        candidates = await runs.without_other_owner(self.log.pool, NODE_LOCK_SPACE, self.log.writer.node)
        lost = [(run_id, thread_id) for run_id, thread_id in candidates if run_id not in self.runner.driving]
        attempts = [self.runner.recover(self.threads.handle(thread_id), run_id) for run_id, thread_id in lost]
        for (run_id, _), error in zip(lost, await asyncio.gather(*attempts, return_exceptions=True), strict=True):
            if error:
                log.error("recovery.failed", run_id=run_id, exc_info=error)
