"""The model's side of one run: it routes each call, waits for its turn, records it and makes it."""

from datetime import datetime
from typing import NamedTuple
from uuid import uuid4

from msgspec.structs import replace

from app.log.change import Change
from app.log.requests import Requests
from app.log.stream import Stream
from app.models.endpoint import Endpoint
from app.models.gateway import Gateway
from app.models.queues import Ticket
from app.runtime.attempt import Attempt
from app.runtime.draft import Draft
from app.runtime.routing import Routing
from app.runtime.setup import Setup
from domain.configuration import Item
from domain.events import Code
from domain.models.charges import Payer
from domain.models.profiles import Model
from domain.models.routing import Route
from domain.thread import compaction
from domain.thread.composition import Request, compose
from domain.thread.events import ModelAnswered, Purpose
from domain.thread.masking import Mask
from domain.thread.state import Thread
from domain.thread.turns import model_called, tariff_for


class CallModel(NamedTuple):
    """The request is on record, and so may be sent."""

    model: Item[Model]
    endpoint: Endpoint
    request: Request
    body: bytes


class Compact(NamedTuple):
    model: Item[Model]
    room: int


class Pause(NamedTuple):
    until: datetime


class Calls:
    def __init__(self, routing: Routing, gateway: Gateway, requests: Requests, setup: Setup) -> None:
        self._routing = routing
        self._gateway = gateway
        self._requests = requests
        self._setup = setup
        self._ticket: Ticket | None = None
        self.last_model: Item[Model] | None = None
        self.pictures: dict[Code, bytes] = {}

    def prepare(self, change: Change[Thread]) -> CallModel | Compact | Pause | Ticket:
        """Records the next call, or says what must happen first. So a call that waits is not yet charged for."""
        thread = change.state
        assert thread
        route = self._routing.route(self._setup, thread)
        model = route.model
        if route.not_before and route.not_before > change.at:
            self.release()
            return Pause(route.not_before)
        endpoint = self._endpoint(model)
        request = compose(endpoint.envelope, thread.context.history, self.pictures, change.stream.memo)
        if request.weight() > compaction.budget(thread, model) and not thread.context.just_compacted:
            self.release()  # the summary may need the place
            return Compact(model, max(0, self.room(thread, model)))
        if not (ticket := self._ticket_for(model)).granted.is_set():
            return ticket
        self._record(change, thread, route, request)
        return CallModel(model, endpoint, request, request.body())

    async def make(self, stream: Stream[Thread], thread: Thread, intent: CallModel, mask: Mask) -> ModelAnswered:
        run = thread.run
        assert run and run.call
        stream.memo, self.last_model = intent.request, intent.model
        failures = sum(setback.model_id == intent.model.id for setback in run.setbacks)
        attempt = Attempt(intent.model, intent.endpoint, self._routing.breakers, run.call.tariff, failures)
        draft = Draft(stream, run.call, mask)
        try:
            await attempt.make(self._gateway, intent.body, draft.add)
        finally:
            self.release()
            shown, written = draft.close()
        return attempt.outcome(run.call.id, run.call.version, shown, written, mask)

    def room(self, thread: Thread, model: Item[Model]) -> int:
        """The bytes that the conversation may have."""
        return compaction.budget(thread, model) - len(self._endpoint(model).envelope.head)

    def release(self) -> None:
        if self._ticket:
            self._ticket.close()
            self._ticket = None

    def _ticket_for(self, model: Item[Model]) -> Ticket:
        """A decision may be made again, so a ticket that the run already holds is kept."""
        queue = self._routing.queues.of(model)
        if not self._ticket or self._ticket.queue is not queue:
            self.release()
            self._ticket = queue.join(self._setup.user.id)
        return self._ticket

    def _record(self, change: Change[Thread], thread: Thread, route: Route, request: Request) -> None:
        run = thread.run
        assert run
        if route.downgrade and run.model_id != route.model.id:
            change.add(route.replacement())
        self._requests.store_head(change, request.envelope)
        payer = Payer(thread.owner_id, run.department_id, self._setup.agent.id if self._setup.agent else None)
        tariff = tariff_for(payer, route.model, request, thread, change.at)
        called = model_called(uuid4(), run.id, request, Purpose.REPLY, tariff)
        change.add(replace(called, downgrade=route.downgrade, opens_run=run.model_id is None))

    def _endpoint(self, model: Item[Model]) -> Endpoint:
        setup = self._setup
        endpoint = self._gateway.endpoint(model, setup.system, setup.specs)
        if setup.personal:
            return endpoint._replace(envelope=self._requests.personal(endpoint.envelope, setup.user.id))
        return endpoint
