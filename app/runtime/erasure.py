"""Erases a thread by destroying its key. The log keeps its shape, and still verifies."""

from typing import NamedTuple
from uuid import UUID

from app.content.blobs import Blobs
from app.log.audit import Audit
from app.log.change import Change
from app.log.projector import Projector
from app.log.repository import Repository
from app.runtime.steps import apply
from domain.errors import NotFound
from domain.events import StreamErased
from domain.thread.events import ExitReason
from domain.thread.runs import EndRun
from domain.thread.state import Thread


class Erasure(NamedTuple):
    threads: Repository[Thread]
    blobs: Blobs
    audit: Audit
    projectors: tuple[Projector, ...]

    async def erase_thread(self, thread_id: UUID, actor_id: UUID, reason: str) -> None:
        """Returns once the content is gone. Asking again is harmless."""
        stream = await self.threads.get(thread_id)

        def decide(change: Change[Thread]) -> None:
            if change.state is None:
                raise NotFound("thread")
            if not stream.erased:
                apply(EndRun(ExitReason.CANCELLED, stream.draft), change)
                change.add(StreamErased())
                self.audit.record_with(change, "thread.erased", reason=reason)

        await stream.change(decide, actor_id)
        await self.blobs.remove_all(thread_id)
        for projector in self.projectors:
            await projector.settled()
