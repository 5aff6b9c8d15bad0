"""The agent loop. It acts on an intent that is on record, then appends the outcome and the next intent together."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar
from uuid import UUID, uuid4

from app.log.change import Change
from app.log.configuration import Catalogue
from app.log.requests import Requests
from app.log.stream import Stream
from app.models.gateway import Endpoint, Gateway
from app.runtime.attempt import Attempt
from app.runtime.briefs import Briefs
from app.runtime.draft import Draft
from app.runtime.setup import Setup, Setups
from app.runtime.steps import Step, apply
from app.tools.dispatcher import Dispatcher
from app.tools.tool import Context, Services
from domain.configuration import Item
from domain.errors import Refusal
from domain.events import Code
from domain.memories import Memory
from domain.models import Model, route
from domain.recollection import Recollection
from domain.requests import PicturesNeeded
from domain.thread import compaction
from domain.thread.composition import Request, compose
from domain.thread.events import ExitReason, Purpose
from domain.thread.guards import GuardRun
from domain.thread.runs import EndRun, active
from domain.thread.state import Thread
from domain.thread.turns import Add, RecordAnswer, WithdrawMemories, model_called, wants_model

T = TypeVar("T")

_MAX_RETRIES = 1
_MAX_OVERFLOWS = 4


class CallModel(NamedTuple):
    """The request is on record, and so may be sent."""

    endpoint: Endpoint
    request: Request
    body: bytes


class Compact(NamedTuple):
    model: Item[Model]
    room: int


Intent = CallModel | Compact | None
"""None means that the tool calls are next, if the run goes on."""


class Runtime(NamedTuple):
    catalogue: Catalogue
    setups: Setups
    requests: Requests
    gateway: Gateway
    dispatcher: Dispatcher
    briefs: Briefs
    services: Services


class Loop:
    """Drives one run. All that it holds can be had again from the log."""

    def __init__(self, runtime: Runtime, stream: Stream[Thread], setup: Setup, recollection: Recollection) -> None:
        self.runtime = runtime
        self.stream = stream
        self.setup = setup
        self.recollection = recollection
        self.pictures: dict[Code, bytes] = {}

    async def drive(self, intent: Intent) -> None:
        while (thread := self.stream.state) and thread.run and thread.run.id == self.setup.run_id:
            steps: Sequence[Step]
            match intent:
                case CallModel():
                    steps = [partial(apply, await self._call_model(thread, intent))]
                case Compact(model, room):
                    steps = [partial(apply, Add(await self.runtime.briefs.compact(self.stream, thread, model, room)))]
                case None:
                    steps = await self.runtime.dispatcher.run_next(self._tool_context(thread))
            self.recollection = await self.runtime.services.memories.of(thread.owner_id)
            intent = await self.commit(partial(self._record, steps))

    async def commit(self, decide: Callable[[Change[Thread]], T], actor_id: UUID | None = None) -> T:
        while True:
            try:
                return await self.stream.change(decide, actor_id)
            except PicturesNeeded as needed:
                self.pictures |= await self.runtime.requests.pictures(self.stream, needed.blobs)

    def advance(self, change: Change[Thread]) -> Intent:
        """Ends the run if a guard says so. If it is then the model's turn, records the request."""
        apply(GuardRun(self.runtime.catalogue.settings.max_turns_per_run), change)
        if not (change.state and wants_model(change.state)):
            return None
        apply(WithdrawMemories(partial(self._is_current, change)), change)
        thread = change.state
        try:
            model = self._model(thread)
        except Refusal as refusal:
            apply(EndRun(ExitReason.ERROR, (), Code(refusal.code), refusal.message), change)
            return None
        endpoint = self._endpoint(model)
        request = compose(endpoint.envelope, thread.context.history, self.pictures, self.stream.memo)
        budget = compaction.budget(thread, model)
        if request.weight() > budget and not thread.context.just_compacted:
            return Compact(model, max(0, budget - len(endpoint.envelope.head)))
        self.runtime.requests.store_head(change, endpoint.envelope)
        change.add(model_called(uuid4(), self.setup.run_id, request, Purpose.REPLY))
        return CallModel(endpoint, request, request.body())

    def _is_current(self, change: Change[Thread], memory_id: UUID, version: int) -> bool:
        for other in change.others:  # this very append may save or forget it
            if isinstance(memory := other.state, Memory) and memory.id == memory_id:
                return memory.version == version and not memory.forgotten
        return self.recollection.current(memory_id, version)

    def _record(self, steps: Sequence[Step], change: Change[Thread]) -> Intent:
        assert change.state
        active(change.state, self.setup.run_id)
        for step in steps:
            step(change)
        return self.advance(change)

    async def _call_model(self, thread: Thread, intent: CallModel) -> RecordAnswer:
        run, mask = thread.run, self.runtime.setups.mask(self.setup, thread)
        assert run and run.call
        self.stream.memo = intent.request
        attempt, draft = Attempt(intent.endpoint), Draft(self.stream, run.call, mask)
        try:
            await attempt.make(self.runtime.gateway, intent.body, draft.add)
        finally:
            shown, written = draft.close()
        answer = attempt.outcome(run.call.id, run.call.version, shown, written, mask)
        if answer.error_code == compaction.OVERFLOW:
            return RecordAnswer(answer, retry=run.failures < _MAX_OVERFLOWS)
        return RecordAnswer(
            answer, retry=bool(attempt.failure and attempt.failure.transient) and run.failures < _MAX_RETRIES
        )

    def _tool_context(self, thread: Thread) -> Context:
        model = self._model(thread)
        room = compaction.budget(thread, model) - len(self._endpoint(model).envelope.head)
        room = compaction.room_for_result(room, thread.turn.size)
        mask = self.runtime.setups.mask(self.setup, thread)
        return Context(self.stream, thread, self.setup, self.runtime.services, mask, room, model.value.images)

    def _model(self, thread: Thread) -> Item[Model]:
        catalogue = self.runtime.catalogue
        return route(catalogue.all(Model), thread.model_id, catalogue.settings.default_model_id)

    def _endpoint(self, model: Item[Model]) -> Endpoint:
        endpoint = self.runtime.gateway.endpoint(model, self.setup.system, self.setup.specs)
        if self.setup.personal:
            return endpoint._replace(envelope=self.runtime.requests.personal(endpoint.envelope, self.setup.user.id))
        return endpoint
