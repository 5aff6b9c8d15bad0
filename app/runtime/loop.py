"""The agent loop. It acts on an intent that is on record, then appends the outcome and the next intent together."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import NamedTuple, TypeVar
from uuid import UUID

from app.configuration.catalogue import Catalogue
from app.log.change import Change
from app.log.requests import Requests
from app.log.stream import Stream
from app.models.gateway import Gateway
from app.models.queues import Ticket
from app.runtime.briefs import Briefs
from app.runtime.budgets import Budgets
from app.runtime.calls import CallModel, Calls, Compact, Pause
from app.runtime.positions import Positions
from app.runtime.routing import Routing
from app.runtime.setup import Setup, Setups
from app.runtime.steps import Step, apply
from app.tools.dispatcher import Dispatcher
from app.tools.tool import Context, Services
from domain.errors import Refusal
from domain.memory.memories import Memory
from domain.memory.recollection import Recollection
from domain.models import quotas
from domain.models.requests import PicturesNeeded
from domain.thread import compaction
from domain.thread.guards import GuardRun
from domain.thread.masking import Mask
from domain.thread.runs import active
from domain.thread.state import Thread
from domain.thread.turns import Add, RecordAnswer, WithdrawMemories, end_run_for, wants_model

T = TypeVar("T")

Intent = CallModel | Compact | Pause | Ticket | None
"""None means that the tool calls are next, if the run goes on."""


class Runtime(NamedTuple):
    catalogue: Catalogue
    setups: Setups
    requests: Requests
    gateway: Gateway
    dispatcher: Dispatcher
    briefs: Briefs
    services: Services
    routing: Routing
    budgets: Budgets
    positions: Positions


class Loop:
    """Drives one run. All that it holds can be had again from the log."""

    def __init__(self, runtime: Runtime, stream: Stream[Thread], setup: Setup, recollection: Recollection) -> None:
        self.runtime = runtime
        self.stream = stream
        self.setup = setup
        self.recollection = recollection
        self.budgets: Sequence[quotas.Budget] = ()
        self.calls = Calls(runtime.routing, runtime.gateway, runtime.requests, setup)

    @cached_property
    def mask(self) -> Mask:
        """It depends on the owner's message, so ask only once the run has started."""
        assert self.stream.state
        return self.runtime.setups.mask(self.setup, self.stream.state)

    async def drive(self, intent: Intent) -> None:
        runtime, stream, setup = self.runtime, self.stream, self.setup
        while (thread := stream.state) and thread.run and thread.run.id == setup.run_id:
            steps: Sequence[Step] = ()
            match intent:
                case CallModel():
                    answer = await self.calls.make(stream, thread, intent, self.mask)
                    steps = [partial(apply, RecordAnswer(answer))]
                case Compact(model, room):
                    steps = [partial(apply, Add(await runtime.briefs.compact(stream, thread, setup.user, model, room)))]
                case Pause(until):
                    await asyncio.sleep((until - datetime.now(UTC)).total_seconds())
                case Ticket():
                    await runtime.positions.wait(stream, intent)
                case None:
                    steps = await runtime.dispatcher.run_next(self._tool_context(thread))
            if not (self.budgets and isinstance(intent, CallModel)):  # a call's own charge is not on record yet
                self.budgets = await runtime.budgets.of(setup.user)
            self.recollection = await runtime.services.memories.of(thread.owner_id)
            intent = await self.commit(partial(self._record, steps))

    async def commit(self, decide: Callable[[Change[Thread]], T], actor_id: UUID | None = None) -> T:
        while True:
            try:
                return await self.stream.change(decide, actor_id)
            except PicturesNeeded as needed:
                self.calls.pictures |= await self.runtime.requests.pictures(self.stream, needed.blobs)

    def advance(self, change: Change[Thread], *, may_refuse: bool = False) -> Intent:
        """Ends the run if a guard says so. If it is then the model's turn, prepares the call.

        What stands in the way of the call ends the run, unless a person waits who can be refused instead.
        """
        guard = GuardRun.under(self.runtime.catalogue.settings, self.setup.agent.value if self.setup.agent else None)
        apply(guard, change)
        while change.state and (result := self._result_at_once(change.state)):
            result(change)
            apply(guard, change)
        if not (change.state and wants_model(change.state)):
            return None
        apply(WithdrawMemories(partial(self._is_current, change)), change)
        try:
            quotas.check(self.budgets, change.at)
            return self.calls.prepare(change)
        except Refusal as refusal:
            if may_refuse:
                raise
            apply(end_run_for(refusal), change)
            return None

    def _result_at_once(self, thread: Thread) -> Step | None:
        """It saves an append. But under a budget, each call's charge must be on record before the next call."""
        if self.budgets or not (self.calls.last_model and thread.run and thread.turn.unanswered):
            return None
        tool = self.setup.tools.get(thread.turn.unanswered[0].name)
        return self.runtime.dispatcher.answer_at_once(self._tool_context(thread)) if tool and tool.at_once else None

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

    def _tool_context(self, thread: Thread) -> Context:
        model = self.calls.last_model or self.runtime.routing.route(self.setup, thread).model
        room = compaction.room_for_result(self.calls.room(thread, model), thread.turn.size)
        return Context(self.stream, thread, self.setup, self.runtime.services, self.mask, room, model.value.images)
