"""The recollections of recent users, in a cache bounded by bytes."""

import asyncio

from cachetools import LRUCache

from app.log.log import Log
from app.log.repository import Repository
from app.log.stream import Stream
from domain.memory import memories
from domain.memory.memories import Memory, Roster
from domain.memory.recollection import Indexed, Recollection

_CACHE_BYTES = 64 << 20
_PERSON_BYTES, _MEMORY_BYTES, _TERM_BYTES = 4000, 1000, 130


class _Person:
    """A roster, and the recollection that matches one version of it."""

    def __init__(self, roster: Stream[Roster]) -> None:
        self.roster = roster
        self.version = 0
        self.recollection = Recollection()
        self.loading = asyncio.Lock()

    @property
    def behind(self) -> bool:
        return self.roster.stale or self.roster.loading > 0 or self.version != self.roster.head.version

    def size(self) -> int:
        indexed = self.recollection.indexed.values()
        return min(_CACHE_BYTES, _PERSON_BYTES + sum(_MEMORY_BYTES + _TERM_BYTES * len(one.terms) for one in indexed))


class Recollections:
    def __init__(self, log: Log, streams: Repository[Memory], rosters: Repository[Roster]) -> None:
        self._log = log
        self._streams = streams
        self._rosters = rosters
        self._people: LRUCache[str, _Person] = LRUCache(_CACHE_BYTES, _Person.size)
        log.hint_listeners.append(self._hear)

    async def get(self, roster: Stream[Roster]) -> Recollection:
        if (person := self._people.get(roster.id.hex)) is None:
            person = self._people[roster.id.hex] = _Person(roster)
        await self._update(person)
        return person.recollection

    async def _update(self, person: _Person) -> None:
        while person.behind:
            async with person.loading:
                roster = await self._rosters.get(person.roster.id)
                if person.version != (version := roster.head.version):
                    listings = roster.state or memories.EMPTY_ROSTER
                    person.recollection, person.version = await self._load(listings, person.recollection), version
                    self._people[roster.id.hex] = person  # weighs it again

    async def _load(self, roster: Roster, before: Recollection) -> Recollection:
        """Reads only what is neither in the earlier recollection nor just written by this node."""
        versions = {id: one.version for id, one in sorted(roster.items(), key=lambda item: -item[1].rank)}
        indexed = {id: before.indexed[id] for id, version in versions.items() if before.current(id, version)}
        new = {id: self._streams.handle(id).state for id in versions if id not in indexed}
        unread = [(id, versions[id]) for id, memory in new.items() if not memory or memory.version != versions[id]]
        for (id, _), stored in (await self._log.pick(unread)).items():
            new[id] = memories.evolve(None, stored.record) if stored.readable else None
        for id, memory in new.items():
            if memory:
                indexed[id] = Indexed.of(memory)
                await asyncio.sleep(0)
        return Recollection(indexed[id] for id in versions if id in indexed)

    def _hear(self, hint: str) -> None:
        """Takes in another node's change ahead of the next run."""
        if hint in self._people:
            self._log.tasks.spawn(self._update(self._people[hint]))
