"""Finds text in threads: the index names candidates, and the text in the log decides."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

import asyncpg
import numpy as np

from app.log.log import Log
from app.search.index import Index
from app.views.projector import Projector
from domain.search import postings
from domain.search.terms import Query, passage_at
from domain.thread.searchable import TextKind, texts_of
from projections import passages
from projections.passages import PER_EVENT
from projections.tables import LAST, Page, Pool, Window

_READ_CHARACTERS = 30_000
"""About this much text is unsealed and checked at a time, so that other work has its turn."""
_FEW = 2000
"""Up to this many passages, it is faster to look up their threads than to go through all the owner's."""
_THREADS_AT_A_TIME = 64
_PASSAGES_AT_A_TIME = 500


class Hit(NamedTuple):
    thread_id: UUID
    version: int
    kind: TextKind
    snippet: str


class _Candidate(NamedTuple):
    """A thread or an event. It is found by the first of these passages that matches."""

    cursor: int
    numbers: list[int]


class Search:
    """Only the last page may be empty."""

    def __init__(self, log: Log, projectors: Sequence[Projector]) -> None:
        self._log = log
        self._projectors = projectors
        self._index = Index(log.keys)

    async def threads_of(self, owner_id: UUID, text: str, window: Window) -> Page[Hit]:
        """The owner's threads whose title or messages match, each once, the most recently used first."""
        query = Query.parse(text)
        return await self._page(query, self._threads(query, owner_id, window), owner_id, window.limit)

    async def events(self, text: str, window: Window, owner_id: UUID | None = None) -> Page[Hit]:
        """For auditors: the matching events of one person or of all, the newest first.

        It includes tool calls and their results, earlier titles, and what was deleted or rewound.
        The caller checks the permission and records the search.
        """
        query = Query.parse(text)
        return await self._page(query, self._events(query, owner_id, window), owner_id, window.limit)

    async def _settled(self) -> Pool:
        return (await asyncio.gather(*(projector.settled() for projector in self._projectors)))[0]

    async def _threads(self, query: Query, owner_id: UUID, window: Window) -> AsyncIterator[_Candidate]:
        pool = await self._settled()
        parts, found = self._index.matching(pool, query.terms, owner_id), np.empty(0, np.int64)

        async def read_back_to(number: int) -> None:
            """The index is read no further than the threads need."""
            nonlocal found
            while not (len(found) > _FEW and found[0] <= number) and (part := await anext(parts, None)) is not None:
                found = np.concatenate([part, found])

        await read_back_to(LAST)
        among = await passages.threads_with(pool, found.tolist()) if len(found) <= _FEW else None
        cursor = window.cursor
        while True:
            page = await passages.of_threads(pool, owner_id, Window(_THREADS_AT_A_TIME, cursor), among)
            for thread in page.items:
                await read_back_to(min(thread["numbers"], default=LAST))
                if numbers := postings.among(thread["numbers"], found).tolist():
                    yield _Candidate(thread["cursor"], numbers)
            if page.next is None:
                return
            cursor = int(page.next)

    async def _events(self, query: Query, owner_id: UUID | None, window: Window) -> AsyncIterator[_Candidate]:
        parts = self._index.matching(await self._settled(), query.terms, owner_id, min(LAST, window.before * PER_EVENT))
        candidate = None
        async for part in parts:
            for position, numbers in groupby(map(int, part[::-1]), lambda number: number // PER_EVENT):
                if candidate and candidate.cursor == position:  # a large event lies in several segments
                    candidate.numbers[:0] = sorted(numbers)
                    continue
                if candidate:
                    yield candidate
                candidate = _Candidate(position, sorted(numbers))
        if candidate:
            yield candidate

    async def _page(
        self, query: Query, candidates: AsyncIterator[_Candidate], owner_id: UUID | None, limit: int
    ) -> Page[Hit]:
        hits: list[Hit] = []
        while query.terms and (some := [one for _ in range(limit) if (one := await anext(candidates, None))]):
            firsts = {number: hit async for number, hit in self._check(query, [c.numbers[0] for c in some], owner_id)}
            for one in some:
                if hit := firsts.get(one.numbers[0]) or await self._first_hit(query, one.numbers[1:], owner_id):
                    hits.append(hit)
                if len(hits) == limit:
                    last = one is some[-1] and not await anext(candidates, None)
                    return Page(hits, None if last else str(one.cursor))
        return Page(hits)

    async def _first_hit(self, query: Query, numbers: list[int], owner_id: UUID | None) -> Hit | None:
        for start in range(0, len(numbers), _PASSAGES_AT_A_TIME):
            async for _, hit in self._check(query, numbers[start : start + _PASSAGES_AT_A_TIME], owner_id):
                return hit
        return None

    async def _check(self, query: Query, numbers: list[int], owner_id: UUID | None) -> AsyncIterator[tuple[int, Hit]]:
        for rows in _portions(await passages.numbered(self._log.pool, numbers, owner_id)):
            events = await self._log.pick({(row["thread_id"], row["version"]) for row in rows})
            for row in rows:
                thread_id, version, kind = row["thread_id"], row["version"], TextKind(row["kind"])
                stored = events.get((thread_id, version))  # the index outlasts an event that was tampered away
                text = texts_of(stored.record.event).get(kind, "") if stored else ""
                if snippet := query.snippet(passage_at(text, row["start"])):
                    yield row["number"], Hit(thread_id, version, kind, snippet)


def _portions(rows: list[asyncpg.Record]) -> Iterator[list[asyncpg.Record]]:
    start = characters = 0
    for end, row in enumerate(rows, 1):
        characters += row["text_length"]
        if characters >= _READ_CHARACTERS or end == len(rows):
            yield rows[start:end]
            start, characters = end, 0
