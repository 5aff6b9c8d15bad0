"""Past a model's capacity, calls wait in a bounded queue in which people take turns."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator, Mapping
from uuid import UUID

from domain.configuration import Item
from domain.errors import RateLimited
from domain.models import capacity
from domain.models.capacity import Load
from domain.models.profiles import Model

_RETRY_AFTER_S = 10


class Ticket:
    """A place in a queue, and then among the model's calls. Whoever takes one must close it."""

    def __init__(self, queue: "Queue", user_id: UUID) -> None:
        self.queue = queue
        self.user_id = user_id
        self.taken_at = time.monotonic()
        self.granted = asyncio.Event()

    async def wait(self) -> None:
        model = self.queue.model.value
        try:
            async with asyncio.timeout(model.max_queue_wait_s):
                await self.granted.wait()
        except TimeoutError:
            message = f"The model {model.name} stayed too busy to answer. Try again later."
            raise RateLimited("model.queue_timeout", message, _RETRY_AFTER_S) from None

    def close(self) -> None:
        self.queue.leave(self)


class Queue:
    def __init__(self, model: Item[Model]) -> None:
        self.model = model
        self.elsewhere = Load()
        self.in_flight: set[Ticket] = set()
        self._started: deque[float] = deque()
        self._lines: dict[UUID, deque[Ticket]] = {}
        """Each person's tickets. The person who is next comes first."""

    @property
    def length(self) -> int:
        return sum(map(len, self._lines.values()))

    def waiting(self) -> Iterator[Ticket]:
        return capacity.round_robin(self._lines.values())

    def join(self, user_id: UUID) -> Ticket:
        ticket, model = Ticket(self, user_id), self.model.value
        self._lines.setdefault(user_id, deque()).append(ticket)
        self.advance()
        if self.length > model.max_queued_calls and not ticket.granted.is_set():
            self.leave(ticket)
            raise RateLimited("model.queue_full", f"Too many are waiting for the model {model.name}.", _RETRY_AFTER_S)
        return ticket

    def leave(self, ticket: Ticket) -> None:
        self.in_flight.discard(ticket)
        if ticket in (line := self._lines.get(ticket.user_id, deque())):
            line.remove(ticket)
            if not line:
                del self._lines[ticket.user_id]
        self.advance()

    def advance(self) -> None:
        now = time.monotonic()
        while self._started and self._started[0] <= now - 60:
            self._started.popleft()
        while self._lines:
            user_id, line = next(iter(self._lines.items()))
            here = Load(len(self.in_flight), len(self._started))
            if not capacity.has_room(self.model.value, here, self.elsewhere, now - line[0].taken_at):
                return
            self.in_flight.add(ticket := line.popleft())
            self._started.append(now)
            ticket.granted.set()
            del self._lines[user_id]
            if line:
                self._lines[user_id] = line


class Queues:
    def __init__(self) -> None:
        self._queues: dict[UUID, Queue] = {}

    def of(self, model: Item[Model]) -> Queue:
        queue = self._queues.get(model.id) or self._queues.setdefault(model.id, Queue(model))
        if model.version > queue.model.version:
            queue.model = model
        return queue

    def positions(self) -> dict[Ticket, int]:
        return {ticket: n for queue in self._queues.values() for n, ticket in enumerate(queue.waiting(), 1)}

    def advance(self, models: Mapping[UUID, Item[Model]], elsewhere: Mapping[UUID, Load]) -> None:
        """Takes in changed limits, the load on other nodes, and the passing of the minute."""
        for model in models.values():
            queue = self.of(model)
            queue.elsewhere = elsewhere.get(model.id, Load())
            queue.advance()
        for model_id, queue in list(self._queues.items()):
            if model_id not in models or not models[model_id].value.enabled:
                for ticket in list(queue.waiting()):  # each holder then finds that it must go elsewhere
                    ticket.granted.set()
            if model_id not in models:
                del self._queues[model_id]
