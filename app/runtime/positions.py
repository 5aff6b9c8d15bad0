"""Tells the followers of each waiting run where it stands in its queue.

A position is no event: it is broadcast again and again, so it reaches a follower that comes later, on any node.
"""

from uuid import UUID

from app.log.log import Log
from app.log.repository import Repository
from app.log.stream import Stream
from app.models.queues import Queues, Ticket
from domain.thread.state import Thread

INTERVAL_S = 0.5
_PREFIX = "queued:"
_PER_NOTICE = 100  # PostgreSQL refuses a payload of 8000 bytes


class Positions:
    def __init__(self, log: Log, threads: Repository[Thread], queues: Queues) -> None:
        self._log = log
        self._threads = threads
        self._queues = queues
        self._waiting: dict[Ticket, Stream[Thread]] = {}
        log.hint_listeners.append(self._hear)

    async def wait(self, stream: Stream[Thread], ticket: Ticket) -> None:
        self._waiting[ticket] = stream
        try:
            stream.announce(stream.head.version, self._queues.positions().get(ticket, 0))
            await ticket.wait()
        finally:
            del self._waiting[ticket]

    async def broadcast(self) -> None:
        hints = [
            f"{_PREFIX}{stream.id.hex}:{stream.head.version}:{position}"
            for ticket, position in self._queues.positions().items()
            if (stream := self._waiting.get(ticket))
        ]
        for start in range(0, len(hints), _PER_NOTICE):
            await self._log.pool.execute("select pg_notify('log', $1)", " ".join(hints[start : start + _PER_NOTICE]))

    def _hear(self, hint: str) -> None:
        if hint.startswith(_PREFIX):
            _, thread_id, version, position = hint.split(":")
            self._threads.handle(UUID(thread_id)).announce(int(version), int(position))
