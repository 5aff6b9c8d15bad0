"""Places and releases legal holds, and destroys a stream's key only in an append that finds none."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, NamedTuple
from uuid import UUID, uuid4

from app.configuration.catalogue import Catalogue
from app.log.audit import Audit
from app.log.change import Change
from app.log.log import Log
from app.log.repository import Repository
from app.log.stream import Stream
from app.memory.memories import Memories
from domain.configuration import ConfigurationSaved
from domain.erasure import holdings, holds, orders
from domain.erasure.holdings import MEMORY, Holding
from domain.erasure.holds import Custody, ErasureCleared, HoldPlaced, HoldReleased
from domain.erasure.orders import Target
from domain.erasure.retention import Retention
from domain.errors import Conflict, NotFound
from domain.events import Code, Record, StreamErased
from domain.thread.events import ExitReason
from domain.thread.evolve import evolve as evolve_thread
from domain.thread.runs import EndRun
from domain.thread.state import Thread


class _Erasable(NamedTuple):
    """A stream of any kind."""

    holding: Holding
    thread: Thread | None


def _evolve(state: _Erasable | None, record: Record) -> _Erasable:
    holding, thread = state or (None, None)
    return _Erasable(holdings.evolve(holding, record), evolve_thread(thread, record))


class Custodian:
    def __init__(self, log: Log, catalogue: Catalogue, memories: Memories, audit: Audit) -> None:
        self._log = log
        self._catalogue = catalogue
        self._memories = memories
        self._audit = audit
        self._custodies = Repository[Custody](log, holds.evolve, megabytes=1)
        self._streams = Repository(log, _evolve, megabytes=1)

    async def custody(self, owner_id: UUID) -> Stream[Custody]:
        return await self._custodies.fresh(self._log.keys.id_for("custody", owner_id.bytes))

    async def retention(self) -> Retention:
        await self._catalogue.refresh()
        return self._catalogue.only(Retention).value

    async def holding(self, stream_id: UUID) -> Holding:
        if not (state := (await self._streams.fresh(stream_id)).state):
            raise NotFound("stream")
        return state.holding

    async def place_hold(
        self, subject: Literal["thread", "person"], subject_id: UUID, owner_id: UUID, reason: str, actor_id: UUID
    ) -> UUID:
        custody, stream = await self.custody(owner_id), await self._streams.fresh(subject_id)
        hold = HoldPlaced(uuid4(), subject, subject_id, owner_id, reason)

        def decide(change: Change[Custody]) -> None:
            if change.also(stream).stream.erased:
                raise Conflict("hold.too_late", f"This {subject} is erased.")
            change.add(hold)
            self._audit.record_with(change, "hold.placed", subject_id, hold_id=str(hold.hold_id))

        await custody.change(decide, actor_id)
        return hold.hold_id

    async def release_hold(self, hold_id: UUID, owner_id: UUID, actor_id: UUID) -> None:
        def decide(change: Change[Custody]) -> None:
            if change.state and (subject_id := change.state.get(hold_id)):
                change.add(HoldReleased(hold_id))
                self._audit.record_with(change, "hold.released", subject_id, hold_id=str(hold_id))

        await (await self.custody(owner_id)).change(decide, actor_id)

    async def retire(self, stream_id: UUID, actor_id: UUID | None) -> None:
        """Removes an item of configuration by its own rules, so that its name is free and no node offers it."""
        first = (await self._log.pick([(stream_id, 1)]))[stream_id, 1].record.event
        if isinstance(first, ConfigurationSaved) and (kind := self._catalogue.kinds.get(first.kind)):
            with suppress(NotFound):
                await self._catalogue.remove(kind, stream_id, actor_id)

    async def erasing(self, kind: Code, owner_id: UUID | None) -> Callable[[Change[Any]], bool]:
        """For what goes as soon as it is deleted. The step erases the changed stream, or says that it is held."""
        custody = await self.custody(owner_id) if owner_id else None

        def erase_unless_held(change: Change[Any]) -> bool:
            if custody and owner_id:
                if holds.is_held((held := change.also(custody)).state, owner_id, change.stream.id):
                    return False
                held.add(ErasureCleared(None, change.stream.id, kind))
            change.add(StreamErased())
            return True

        return erase_unless_held

    async def erase(self, target: Target, erasure_id: UUID, actor_id: UUID | None, *, only_if_due: bool) -> None:
        """Refuses if an obstacle is in the way. It does nothing to a stream that is erased already."""
        custody, retention = await self.custody(target.owner_id), await self.retention()
        if not holds.is_held(custody.state, target.owner_id, target.id):
            await self.retire(target.id, actor_id)
        stream = await self._streams.fresh(target.id)
        erase_memory = await self._memories.erasing(target.id) if target.kind == MEMORY else None

        def decide(change: Change[Custody]) -> None:
            own = change.also(stream)
            if stream.erased or own.state is None:
                return
            holding = own.state.holding
            if only_if_due and not ((due := retention.erase_at(holding)) and due <= change.at):
                return
            held = holds.is_held(change.state, target.owner_id, target.id)
            kept_until = retention.kept_until(holding.effect_at)
            if obstacle := orders.obstacle(target.id, held=held, kept_until=kept_until, now=change.at):
                raise obstacle.refusal()
            if erase_memory:
                erase_memory(change)
            else:
                _end(own)
            if any(other.erases for other in change.others):
                change.add(ErasureCleared(erasure_id, target.id, target.kind))
                self._audit.record_with(change, f"{target.kind}.erased", target.id, erasure_id=str(erasure_id))

        await custody.change(decide, actor_id)
        self._log.forget(target.id)
        if erase_memory:
            await self._memories.fresh(target.owner_id)  # drops its text from this node's cache


def _end(change: Change[_Erasable]) -> None:
    if change.state and (thread := change.state.thread):
        change.add(*EndRun(ExitReason.CANCELLED, change.stream.draft).decide(thread))
    change.add(StreamErased())
