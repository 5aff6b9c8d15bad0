"""Starts runs, and keeps a task for each one for as long as the log says that it is active."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple
from uuid import UUID

import structlog

from app.database.connections import CONNECTION_ERRORS
from app.log.change import Change
from app.log.stream import Stream
from app.operations import metrics
from app.runtime.admission import Admission
from app.runtime.loop import Intent, Loop, Runtime
from app.runtime.peers import Peers
from app.runtime.steps import apply
from domain.configuration import Item
from domain.errors import Refusal, Unavailable
from domain.events import Record
from domain.identity.users import User
from domain.thread.access import owned
from domain.thread.events import ExitReason, RunHandedOver
from domain.thread.runs import EndRun
from domain.thread.state import Run, Thread
from domain.thread.turns import end_run_for

_HANDOVER_S = 3
_PASSES_TO_SEND = 2
"""Passes of the event loop until a request has left. The caller is then answered while the model works."""

log = structlog.get_logger()

Opening = Callable[[Loop, Change[Thread]], None]
"""Adds the events that start the loop's run, or that make it needless."""


class Started(NamedTuple):
    run: Run | None
    """None if the opening started no run."""
    records: Sequence[Record] = ()
    """The events from the run's start to the end of the append."""


class Runner:
    def __init__(self, runtime: Runtime, node: int, peers: Peers) -> None:
        self.node = node
        self.driving: dict[UUID, Loop] = {}
        self.draining = False
        """The node is stopping: it finishes the runs that it can, and takes over no other."""
        self._runtime = runtime
        self._admission = Admission(peers)

    async def start(self, stream: Stream[Thread], user: Item[User], opening: Opening, actor_id: UUID | None) -> Started:
        """The opening and the run's first intent are one append. Limits apply if a person is the actor."""
        runtime, admitted = self._runtime, False
        loop = Loop(
            runtime,
            stream,
            runtime.setups.new(user, owned(stream.state, user.id)),
            await runtime.services.memories.of(user.id),
        )
        loop.budgets = await runtime.budgets.of(user)
        await self._admission.prepare(loop.setup, runtime.catalogue.settings)

        def decide(change: Change[Thread]) -> tuple[Started, Intent]:
            nonlocal admitted
            opening(loop, change)
            run = change.state.run if change.state else None
            if run is None or run.id != loop.setup.run_id:
                return Started(None), None
            if not admitted:
                self._admission.admit(loop.setup, runtime.catalogue.settings if actor_id else None)
                admitted = True
            intent = loop.advance(change, may_refuse=actor_id is not None)
            return Started(run, change.records[run.version - change.base.version - 1 :]), intent

        try:
            started, intent = await loop.commit(decide, actor_id)
            if started.run:
                admitted = False  # the place is now the run's
                self._drive(loop, intent)
                for _ in range(_PASSES_TO_SEND):
                    await asyncio.sleep(0)
            return started
        finally:
            if admitted:
                loop.calls.release()
                self._admission.withdraw(loop.setup)

    async def hand_over(self) -> None:
        """Call this before a clean stop. Another node, or the next start, takes the runs up."""
        changes = [loop.stream.change(partial(_hand_over, run_id)) for run_id, loop in self.driving.items()]
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*changes, return_exceptions=True), _HANDOVER_S)

    async def stop_unless(self, may_go_on: Callable[[Item[User], bool], Awaitable[bool]]) -> None:
        """Ends this node's runs whose owners are no longer allowed them."""

        def cancel(change: Change[Thread]) -> None:
            apply(EndRun(ExitReason.CANCELLED, change.stream.draft), change)

        for loop in list(self.driving.values()):
            if not await may_go_on(loop.setup.user, loop.setup.agent is not None):
                await loop.stream.change(cancel)

    def _drive(self, loop: Loop, intent: Intent) -> None:
        """Call this before anything else is awaited after the append, or recovery may find the run lost."""
        stream, run_id = loop.stream, loop.setup.run_id
        self.driving[run_id] = loop
        task = stream.log.tasks.spawn(self._work(loop, intent))

        # These must form no cycle, which would keep the task, and so its requests, until the collector next runs.
        def let_go() -> None:
            loop.calls.release()
            if self.driving.pop(run_id, None):
                self._admission.leave(loop.setup)
                self._after(loop)

        def watch(_: object) -> None:
            run = stream.state and stream.state.run
            if (not run or run.id != run_id) and run_id in self.driving:
                let_go()
                task.cancel()

        def finished(_: object) -> None:
            stream.listeners.discard(watch)
            let_go()

        stream.listeners.add(watch)
        task.add_done_callback(finished)
        if stream.stale:  # a hint came while the append was on its way
            stream.log.hear(stream.id.hex)

    async def _work(self, loop: Loop, intent: Intent) -> None:
        stream, run_id = loop.stream, loop.setup.run_id
        structlog.contextvars.bind_contextvars(thread_id=stream.id, run_id=run_id)
        try:
            return await loop.drive(intent)
        except (*CONNECTION_ERRORS, Unavailable) as error:
            log.warning("run.abandoned", reason=type(error).__name__)  # recovery takes it up
            return None
        except Refusal as error:
            refusal = error
        except Exception:
            log.exception("run.failed")
            refusal = Refusal("internal", "The server met a fault. Send a message to try again.")

        def give_up(change: Change[Thread]) -> None:
            if change.state and change.state.run and change.state.run.id == run_id:
                apply(end_run_for(refusal, stream.draft), change)

        return await stream.change(give_up)

    def _after(self, loop: Loop) -> None:
        loop.calls.pictures.clear()  # the cached request would keep them in memory
        thread = loop.stream.state
        if not (thread and (ended := thread.last_exit) and ended.run_id == loop.setup.run_id):
            return
        metrics.count_run(ended.exit_reason)
        log.info(
            "run.ended", thread_id=thread.id, run_id=ended.run_id, exit_reason=ended.exit_reason, error=ended.error_code
        )
        briefs = self._runtime.briefs
        if ended.exit_reason in (ExitReason.NORMAL, ExitReason.PENDING) and briefs.wants_title(thread, loop.setup.user):
            loop.stream.log.tasks.spawn(briefs.entitle(loop.stream, thread, loop.setup.user, loop.mask))


def _hand_over(run_id: UUID, change: Change[Thread]) -> None:
    if change.state and change.state.run and change.state.run.id == run_id:
        change.add(RunHandedOver())
