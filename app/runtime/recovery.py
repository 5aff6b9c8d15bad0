"""Finds work that nobody attends to: active runs that nothing drives, and requests past their expiry.

A node is alive while its database session holds its advisory lock. PostgreSQL frees the lock at once when the
process dies, and after `idle_session_timeout` when it freezes (or see `app.database.frozen`).
"""

import asyncio
from typing import NamedTuple
from uuid import UUID

import structlog

from app.configuration.catalogue import Catalogue
from app.database.connections import NODE_LOCK_SPACE
from app.log.change import Change
from app.log.log import Log
from app.log.repository import Repository
from app.runtime.loop import Loop
from app.runtime.runner import Runner
from app.runtime.steps import apply
from app.views.projector import Projector
from domain.events import Code
from domain.identity.users import User
from domain.thread.events import ExitReason, Trigger
from domain.thread.pending import ExpireRequests
from domain.thread.runs import EndRun, RecoverRun
from domain.thread.state import Thread
from projections import pending_requests, runs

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
        candidates = await runs.without_other_owner(self.log.pool, NODE_LOCK_SPACE, self.runner.node)
        work = [self._recover(*row) for row in candidates if row["id"] not in self.runner.driving]
        work += [self._expire(thread_id) for thread_id in await pending_requests.threads_with_expired(self.log.pool)]
        for error in filter(None, await asyncio.gather(*work, return_exceptions=True)):
            log.error("recovery.failed", exc_info=error)

    async def end_all(self) -> None:
        """After a restore, nobody knows how far the work got. So runs end with no successor, and requests close."""
        await self.views.catch_up()
        for thread_id in {
            *await runs.active_threads(self.log.pool),
            *await pending_requests.open_threads(self.log.pool),
        }:
            await (await self.threads.fresh(thread_id)).change(_end_after_restore)

    async def _recover(self, lost_run_id: UUID, thread_id: UUID, user_id: UUID) -> None:
        stream, user = await self.threads.get(thread_id), await self.catalogue.get(User, user_id)

        def is_lost(change: Change[Thread]) -> bool:
            run = change.state.run if change.state else None
            return run is not None and run.id == lost_run_id and lost_run_id not in self.runner.driving

        def take_over(loop: Loop, change: Change[Thread]) -> None:
            if is_lost(change) and change.state and loop.setup.fits(change.state):
                start = loop.setup.start(Trigger.RECOVERY, self.runner.node)
                apply(RecoverRun(lost_run_id, start, stream.draft), change)
            else:
                end(change)

        def end(change: Change[Thread]) -> None:
            if is_lost(change):
                apply(EndRun(ExitReason.INTERRUPTED, stream.draft), change)

        if user is None or not user.value.enabled:
            await stream.change(end)
        elif run := (await self.runner.start(stream, user, take_over, actor_id=None)).run:
            log.info("run.recovered", thread_id=thread_id, run_id=run.id, lost_run_id=lost_run_id)

    async def _expire(self, thread_id: UUID) -> None:
        stream = await self.threads.get(thread_id)
        await stream.change(lambda change: apply(ExpireRequests(change.at), change))


def _end_after_restore(change: Change[Thread]) -> None:
    why = "The server was restored from a backup. Check what was already done before you go on."
    apply(EndRun(ExitReason.ERROR, change.stream.draft, Code("log.restored"), why), change)
