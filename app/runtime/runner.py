"""Starts runs, and keeps a task for each one for as long as the log says that it is active."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID, uuid4

import structlog

from app.log.change import Change
from app.log.database import CONNECTION_ERRORS
from app.log.stream import Stream
from app.runtime.admission import Admission
from app.runtime.loop import Agent, Intent, apply
from domain.access import owned
from domain.configuration import Item
from domain.errors import Conflict, Unavailable
from domain.events import Code, Record
from domain.models import Model, route
from domain.thread.events import ExitReason
from domain.thread.runs import EndRun, RecoverRun, SendMessage, active
from domain.thread.state import Run, Thread
from domain.users import User

log = structlog.get_logger()


class Started(NamedTuple):
    run: Run
    records: Sequence[Record] = ()
    """What was appended: nothing, if an earlier send with the same key started the run."""


class Runner:
    def __init__(self, agent: Agent, node: int) -> None:
        self.driving: dict[UUID, asyncio.Task[None]] = {}
        self._agent = agent
        self._node = node
        self._admission = Admission()

    async def send(self, stream: Stream[Thread], user: Item[User], text: str, key: str | None) -> Started:
        catalogue = self._agent.catalogue
        admitted = False

        def decide(change: Change[Thread]) -> tuple[Started, Intent | None]:
            nonlocal admitted
            thread = owned(change.state, user.id)
            today = change.at.astimezone().date()
            apply(SendMessage(uuid4(), uuid4(), text, self._node, today, user.value.department_id, key), change)
            if key and not change.records:
                return Started(thread.sends[key]), None
            route(catalogue.all(Model))  # with no model at all, refuse rather than start a run that must fail
            if not admitted:
                self._admission.admit(user.id, catalogue.settings)
                admitted = True
            assert change.state and change.state.run
            return Started(change.state.run, change.records), self._agent.advance((), change)

        try:
            started, intent = await stream.change(decide, user.id)
            if started.records:
                admitted = False  # the place is now the run's
                self._drive(stream, started.run.id, user.id, intent)
            return started
        finally:
            if admitted:
                self._admission.withdraw(user.id)

    async def stop(self, stream: Stream[Thread], user_id: UUID) -> None:
        """Works on any node: the one that drives the run lets go when it sees the event."""

        def decide(change: Change[Thread]) -> None:
            owned(change.state, user_id)
            apply(EndRun(ExitReason.CANCELLED, stream.draft), change)

        await stream.change(decide, user_id)

    async def recover(self, stream: Stream[Thread], lost_run_id: UUID) -> None:
        """Does nothing if the run has ended meanwhile, or turns out to have a task here."""
        run_id = uuid4()

        def decide(change: Change[Thread]) -> tuple[UUID, Intent | None]:
            if lost_run_id in self.driving or change.state is None:
                raise Conflict("run.driven", "The run is not lost.")
            command = RecoverRun(lost_run_id, run_id, self._node, stream.draft)
            return change.state.owner_id, self._agent.advance([command], change)

        try:
            owner_id, intent = await stream.change(decide)
        except Conflict:
            return
        log.info("run.recovered", thread_id=stream.id, run_id=run_id, lost_run_id=lost_run_id)
        self._admission.enter(owner_id)
        self._drive(stream, run_id, owner_id, intent)

    def _drive(self, stream: Stream[Thread], run_id: UUID, user_id: UUID, intent: Intent | None) -> None:
        """Call this before anything else is awaited after the append, or recovery may find the run lost."""
        task = self.driving[run_id] = stream.log.tasks.spawn(self._work(stream, run_id, intent))

        def let_go(_: object = None) -> None:
            if self.driving.pop(run_id, None):
                stream.listeners.discard(watch)
                self._admission.leave(user_id)
                log.info("run.ended", thread_id=stream.id, run_id=run_id, **_ending(stream.state, run_id))

        def watch(_: object) -> None:
            run = stream.state and stream.state.run
            if not run or run.id != run_id:
                let_go()
                task.cancel()

        stream.listeners.add(watch)
        task.add_done_callback(let_go)
        if stream.stale:  # a hint came while the append was on its way
            stream.log.hear(stream.id.hex)

    async def _work(self, stream: Stream[Thread], run_id: UUID, intent: Intent | None) -> None:
        structlog.contextvars.bind_contextvars(thread_id=stream.id, run_id=run_id)

        def give_up(change: Change[Thread]) -> None:
            assert change.state
            active(change.state, run_id)
            why = "The server met a fault. Send a message to try again."
            apply(EndRun(ExitReason.ERROR, stream.draft, Code("internal"), why), change)

        try:
            await self._agent.drive(stream, run_id, intent)
        except (*CONNECTION_ERRORS, Unavailable) as error:
            log.warning("run.abandoned", reason=type(error).__name__)  # recovery takes it up
        except Exception:
            log.exception("run.failed")
            await stream.change(give_up)


def _ending(thread: Thread | None, run_id: UUID) -> dict[str, str | None]:
    ended = thread.last_exit if thread else None
    return {"exit_reason": ended.exit_reason, "error": ended.error_code} if ended and ended.run_id == run_id else {}
