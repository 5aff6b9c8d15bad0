"""Recalls, saves, edits and forgets memories."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID, uuid4
from weakref import WeakValueDictionary

from app.log.change import Change
from app.log.log import Log
from app.log.repository import Repository
from app.log.stream import Stream
from app.memory.recollections import Recollections
from app.rates import QuickRate, Uses
from domain.errors import Conflict, NotFound
from domain.events import Event, StreamErased
from domain.memory import memories
from domain.memory.memories import Memory, MemoryForgotten, MemoryListed, MemorySaved, MemoryUnlisted, Roster
from domain.memory.recollection import Recollection, gist

S = TypeVar("S")
Effect = Callable[[Change[Any]], None]
"""Adds events to a change of any stream. It never refuses, and may be called again after a conflict."""


class Memories:
    def __init__(self, log: Log, uses: Uses) -> None:
        self._log = log
        self._streams = Repository(log, memories.evolve, megabytes=2)
        self._rosters = Repository[Roster](log, memories.evolve_roster, megabytes=2)
        self._roster_id = lru_cache(4096)(lambda user_id: log.keys.id_for("roster of memories", user_id.bytes))
        self._cache = Recollections(log, self._streams, self._rosters)
        self._unsaved: WeakValueDictionary[tuple[UUID, str], Stream[Memory]] = WeakValueDictionary()
        self._writes = QuickRate(uses, "memory.rate_limited", "At most {limit} memories can be written in a minute.")

    async def of(self, user_id: UUID) -> Recollection:
        """As of this node's writes and the latest hint. It makes no query unless something has changed."""
        return await self._cache.get(self._roster(user_id))

    async def fresh(self, user_id: UUID) -> Recollection:
        """As of now."""
        await (roster := self._roster(user_id)).refresh()
        return await self._cache.get(roster)

    async def saving(self, user_id: UUID, text: str, thread_id: UUID | None) -> tuple[UUID, Effect]:
        """The memory's id, and what saves it. If the text is remembered already, that memory's id and no effect."""
        text, roster = memories.checked(text), self._roster(user_id)
        if known := (await self.fresh(user_id)).saying(text):
            return known.id, lambda _: None
        memories.check_room(roster.state)
        self._writes.use(user_id, memories.MAX_WRITES_PER_MINUTE)
        stream = self._unsaved.get(key := (user_id, gist(text)))  # saves of one text that overlap share a stream
        if stream is None or stream.head.version:
            stream = self._unsaved[key] = self._streams.handle(uuid4())

        def save(change: Change[Any]) -> None:
            if _part(change, stream).state is None:
                _write(change, stream, roster, MemorySaved(user_id, thread_id, text))

        return stream.id, save

    async def forgetting(self, user_id: UUID, memory_id: UUID) -> Effect:
        stream, roster = await self._streams.fresh(memory_id), self._roster(user_id)
        memories.owned(stream.state, user_id)

        def forget(change: Change[Any]) -> None:
            if (memory := _part(change, stream).state) and not memory.forgotten:
                _write(change, stream, roster, MemoryForgotten())

        return forget

    async def erasing(self, memory_id: UUID) -> Effect:
        """What destroys the key of anyone's memory, forgotten or not."""
        stream = await self._streams.fresh(memory_id)
        if stream.state is None:
            raise NotFound("memory")
        roster = self._roster(stream.state.owner_id)

        def erase(change: Change[Any]) -> None:
            if not (stream.erased or _part(change, stream).erases):
                _write(change, stream, roster, StreamErased())

        return erase

    async def add(self, user_id: UUID, text: str) -> Memory:
        memory_id, save = await self.saving(user_id, text, None)

        def decide(change: Change[Roster]) -> None:
            if memory_id not in (change.state or ()):
                memories.check_room(change.state)
            save(change)

        await self._roster(user_id).change(decide, user_id)
        return memories.owned((await self._streams.fresh(memory_id)).state, user_id)

    async def edit(self, user_id: UUID, memory_id: UUID, text: str) -> Memory:
        text, roster = memories.checked(text), self._roster(user_id)
        stream = await self._streams.fresh(memory_id)
        memories.owned(stream.state, user_id)
        if (known := (await self.fresh(user_id)).saying(text)) and known.id != memory_id:
            raise Conflict("memory.duplicate", "Another memory says this already.")
        self._writes.use(user_id, memories.MAX_WRITES_PER_MINUTE)

        def decide(change: Change[Memory]) -> Memory:
            if (memory := memories.owned(change.state, user_id)).text != text:
                _write(change, stream, roster, MemorySaved(user_id, memory.thread_id, text))
            return memories.owned(change.state, user_id)

        return await stream.change(decide, user_id)

    async def forget(self, user_id: UUID, memory_id: UUID) -> None:
        await self._roster(user_id).change(await self.forgetting(user_id, memory_id), user_id)

    async def ranked(self, user_id: UUID) -> list[tuple[int, Memory]]:
        """The memories as of now, the newest first, each with a number by which to page."""
        roster = self._roster(user_id)
        current = (await self.fresh(user_id)).memories
        listings = roster.state or memories.EMPTY_ROSTER
        return [(listings[memory.id].rank, memory) for memory in current if memory.id in listings]

    def _roster(self, user_id: UUID) -> Stream[Roster]:
        return self._rosters.handle(self._roster_id(user_id))


def _write(change: Change[Any], stream: Stream[Memory], roster: Stream[Roster], event: Event) -> None:
    memory = _part(change, stream)
    memory.add(event)
    listed = isinstance(event, MemorySaved)
    _part(change, roster).add(MemoryListed(stream.id, memory.version) if listed else MemoryUnlisted(stream.id))


def _part(change: Change[Any], stream: Stream[S]) -> Change[S]:
    return change if change.stream is stream else change.also(stream)
