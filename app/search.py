"""Finds text in threads: the index names candidates, and the text in the log decides."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

import asyncpg

from app.log.log import Log
from app.views.projector import Projector
from domain.search.term_hashes import TermHasher
from domain.search.terms import Query, passage_at
from domain.thread.searchable import TextKind, texts_of
from projections import search
from projections.tables import Page, Window

_READ_CHARACTERS = 30_000
"""About this much text is unsealed and checked at a time, so that other work has its turn."""
_OWNERS_AT_A_TIME = 100

Candidates = Sequence[asyncpg.Record]


class Hit(NamedTuple):
    row: asyncpg.Record
    """For an owner, the thread's row as in `projections.threads`. For an auditor, it has `owner_id`."""
    thread_id: UUID
    version: int
    kind: TextKind
    snippet: str


class Search:
    """A page may hold fewer hits than its limit, but it is empty only at the end."""

    def __init__(self, log: Log, index: Projector) -> None:
        self._log = log
        self._index = index
        self._hasher = TermHasher(log.keys.digest)

    async def threads_of(self, owner_id: UUID, text: str, window: Window) -> Page[Hit]:
        """The owner's threads whose title or messages match, each once, the most recently used first."""
        query = Query.parse(text)
        if not query.terms:
            return Page([])
        pool, hashes = await self._index.settled(), self._hasher.hashes(owner_id, query.terms)
        return await self._hits(
            query,
            window,
            lambda window: search.threads_of(pool, owner_id, hashes, window),
            lambda row: search.in_thread(pool, row["thread_id"], hashes),
        )

    async def events(self, text: str, window: Window, owner_id: UUID | None = None) -> Page[Hit]:
        """For auditors: the matching events of one person or of all, the newest first.

        It includes tool calls and their results, earlier titles, and what was deleted or rewound.
        The caller checks the permission and records the search.
        """
        query = Query.parse(text)
        if not (terms := query.terms):
            return Page([])
        pool, hashes = await self._index.settled(), dict[UUID, list[int]]()

        async def hash_for(owners: Callable[[], Awaitable[list[UUID]]]) -> None:
            for count, owner in enumerate([owner_id] if owner_id else await owners(), 1):
                hashes[owner] = self._hasher.hashes(owner, terms)
                if count % _OWNERS_AT_A_TIME == 0:
                    await asyncio.sleep(0)

        async def candidates(window: Window) -> Page[asyncpg.Record]:
            """The index gives all matches of all time, which is slow for just the words that the latest are full of."""
            await hash_for(lambda: search.latest_owners(pool, window))
            if (page := await search.latest_events_of(pool, hashes, window)).next:
                return page
            await hash_for(lambda: search.owners(pool))
            return await search.events_of(pool, hashes, window)

        return await self._hits(
            query,
            window,
            candidates,
            lambda row: search.in_event(pool, row["thread_id"], row["version"], hashes[row["owner_id"]]),
        )

    async def _hits(
        self,
        query: Query,
        window: Window,
        candidates: Callable[[Window], Awaitable[Page[asyncpg.Record]]],
        alternatives: Callable[[asyncpg.Record], Awaitable[Candidates]],
    ) -> Page[Hit]:
        """If a candidate does not match after all, the first of its `alternatives` that does takes its place."""
        while True:
            page, hits = await candidates(window), []
            async for row, hit in self._check(query, page.items):
                if hit := hit or await self._first_hit(query, await alternatives(row)):
                    hits.append(hit._replace(row=row))
            if hits or page.next is None:
                return Page(hits, page.next)
            window = Window(window.limit, int(page.next))

    async def _first_hit(self, query: Query, candidates: Candidates) -> Hit | None:
        async for _, hit in self._check(query, candidates):
            if hit:
                return hit
        return None

    async def _check(self, query: Query, candidates: Candidates) -> AsyncIterator[tuple[asyncpg.Record, Hit | None]]:
        for rows in _portions(candidates):
            events = await self._log.pick({(row["thread_id"], row["version"]) for row in rows})
            for row in rows:
                thread_id, version, kind = row["thread_id"], row["version"], TextKind(row["kind"])
                text = texts_of(events[thread_id, version].record.event)[kind]
                snippet = query.snippet(passage_at(text, row["start"]))
                yield row, Hit(row, thread_id, version, kind, snippet) if snippet else None


def _portions(candidates: Candidates) -> Iterator[Candidates]:
    start = characters = 0
    for end, row in enumerate(candidates, 1):
        characters += row["text_length"]
        if characters >= _READ_CHARACTERS or end == len(candidates):
            yield candidates[start:end]
            start, characters = end, 0
