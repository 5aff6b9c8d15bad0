"""What a thread's owner does to make the agent work, or stop: send, edit, regenerate, resolve and stop."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID, uuid4

from app.configuration.catalogue import Catalogue
from app.log.change import Change
from app.log.origin import origin
from app.log.stream import Stream
from app.runtime.loop import Loop
from app.runtime.runner import Opening, Runner, Started
from app.runtime.steps import apply
from domain.configuration import Item
from domain.errors import Conflict
from domain.events import Code
from domain.identity.users import User
from domain.thread import files, pending, runs
from domain.thread.access import owned
from domain.thread.events import ExitReason, Tier, Trigger, Version
from domain.thread.state import Thread

_AGENT_UNAVAILABLE = "agent.unavailable"


class Say(NamedTuple):
    """With `instead_of`, the version of a message, it replaces that exchange, and what is None stays as it was."""

    text: str | None
    file_ids: Sequence[UUID] | None = None
    idempotency_key: str | None = None
    instead_of: int | None = None
    tier: Tier | None = None


class Chat(NamedTuple):
    catalogue: Catalogue
    runner: Runner

    async def send(self, stream: Stream[Thread], user: Item[User], say: Say) -> Started:
        """A repeated idempotency key gives the first run again."""
        key = say.idempotency_key

        def opening(loop: Loop, change: Change[Thread]) -> None:
            thread = owned(change.state, user.id)
            if key and key in thread.sends:
                return
            _check_agent(loop, thread)
            text, file_ids, tier = say.text, say.file_ids, say.tier
            if say.instead_of is not None:
                replaced = runs.prompt_at(thread, say.instead_of)
                apply(runs.Rewind(replaced), change)
                present = files.by_id(thread)
                tier = tier or replaced.message.tier
                text = replaced.message.text if text is None else text
                file_ids = (
                    [a.id for a in replaced.message.attachments if a.id in present] if file_ids is None else file_ids
                )
            memories = [(Version(m.id, m.version), m.text) for m in loop.recollection.relevant(text or "")]
            start, today = loop.setup.start(Trigger.USER_INPUT, self.runner.node, key), change.at.astimezone().date()
            apply(runs.SendMessage(start, uuid4(), text or "", today, file_ids or (), memories, tier), change)

        started = await self._start(stream, user, opening)
        return Started(owned(stream.state, user.id).sends[key]) if key and not started.run else started

    async def resolve(
        self, stream: Stream[Thread], user: Item[User], request_id: UUID, decision: pending.Decision, text: str
    ) -> Started:
        def opening(loop: Loop, change: Change[Thread]) -> None:
            _check_agent(loop, owned(change.state, user.id))
            start = loop.setup.start(Trigger.PENDING_RESOLVED, self.runner.node)
            method = Code(origin.get().signed_in_with) or None
            apply(pending.ResolveRequest(request_id, decision, text, change.at, start, method), change)

        return await self._start(stream, user, opening)

    async def stop(self, stream: Stream[Thread], user_id: UUID) -> None:
        """Works on any node: the one that drives the run lets go when it sees the event."""

        def decide(change: Change[Thread]) -> None:
            owned(change.state, user_id)
            apply(runs.EndRun(ExitReason.CANCELLED, stream.draft), change)

        await stream.change(decide, user_id)

    async def _start(self, stream: Stream[Thread], user: Item[User], opening: Opening) -> Started:
        try:
            return await self.runner.start(stream, user, opening, user.id)
        except Conflict as conflict:
            if conflict.code != _AGENT_UNAVAILABLE:
                raise
            await self.catalogue.refresh()  # the refusal may rest on what this node had in memory
            user = await self.catalogue.get(User, user.id, fresh=True) or user
            return await self.runner.start(stream, user, opening, user.id)


def _check_agent(loop: Loop, thread: Thread) -> None:
    if not loop.setup.fits(thread):
        why = "This thread's agent was archived, removed or is no longer open to you. Choose another agent to go on."
        raise Conflict(_AGENT_UNAVAILABLE, why)
