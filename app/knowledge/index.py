"""A node's index: the sealed parts of documents, opened and merged into shards, in a cache bounded by bytes.

A shard holds passages of one knowledge base, so a search never touches one that the asker may not read.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

import structlog
from cachetools import RRCache
from msgspec import msgpack

from app.content.blobs import Blobs
from app.knowledge import scoring
from app.knowledge.embedder import Embedder
from app.log.log import Log
from app.log.queries import wrapped_keys
from app.views.projector import Projector
from domain.errors import Unavailable
from domain.events import Code
from domain.knowledge.documents import KEYWORDS, PART_PASSAGES
from projections import knowledge_parts

T = TypeVar("T")

_SHARD_PASSAGES = 4096
_MEGABYTES = 512
_WARMED_SHARE = 0.9
_READS_AT_ONCE = 16

log = structlog.get_logger()


class Hit(NamedTuple):
    document_id: UUID
    number: int
    """Of the passage, from 1."""


class _Part(NamedTuple):
    document_id: UUID
    number: int
    passages: int
    blob: Code


class _Shard:
    """It never changes: another takes its place."""

    def __init__(self, method: Code, parts: Sequence[_Part]) -> None:
        self.method = method
        self.parts = parts
        self.passages = sum(part.passages for part in parts)
        self.replaced = False

    def hit(self, row: int) -> Hit:
        for part in self.parts:
            if row < part.passages:
                break
            row -= part.passages
        return Hit(part.document_id, part.number * PART_PASSAGES + row + 1)


class Index:
    def __init__(
        self, log: Log, views: Projector, blobs: Blobs, embedder: Embedder, megabytes: float = _MEGABYTES
    ) -> None:
        self._log = log
        self._views = views
        self._blobs = blobs
        self._embedder = embedder
        self._shards: dict[tuple[Code, UUID], list[_Shard]] = {}
        # Searches go through all shards in one order, so dropping the least recently used would always drop the next.
        budget = megabytes * 2**20
        self.opened: RRCache[_Shard, Any] = RRCache(budget, getsizeof=lambda opened: min(opened.bytes, budget))
        self._cold: deque[_Shard] = deque()
        self._methods = {KEYWORDS}
        self._position = 0
        self._following, self._opening = asyncio.Lock(), asyncio.Lock()

    def covers(self, base_ids: Collection[UUID], method: Code = KEYWORDS) -> bool:
        return any(self._shards.get((method, base_id)) for base_id in base_ids)

    async def follow(self) -> None:
        """Takes in all that is in the log now, and drops from memory what was deleted."""
        pool = await self._views.settled()
        async with self._following:
            methods = {KEYWORDS, self._embedder.method or KEYWORDS}
            anew = methods != self._methods
            rows = await knowledge_parts.changes(pool, methods, 0 if anew else self._position)
            if anew:
                for key in self._shards:
                    self._regroup(key, self._shards[key], [])
                self._methods = methods
            added, deleted = defaultdict(list), defaultdict(set)
            for row in rows:
                self._position = max(self._position, row["changed"])
                if row["deleted"]:
                    deleted[row["base_id"]].add(row["id"])
                elif row["blob"]:
                    part = _Part(row["id"], row["part"], row["passages"], row["blob"])
                    added[row["method"], row["base_id"]].append(part)
            for key in {*added, *((method, base_id) for method in methods for base_id in deleted)}:
                self._update(key, added[key], deleted[key[1]])

    async def warm(self) -> None:
        """Opens new shards while there is room, so that no search has to wait for that."""
        for _ in range(len(self._cold)):
            shard = self._cold.popleft()
            if not shard.replaced and self.opened.currsize < self.opened.maxsize * _WARMED_SHARE:
                await self._open(shard)

    async def by_keywords(self, base_ids: Collection[UUID], query: bytes, count: int) -> list[Hit]:
        shards = self._of(KEYWORDS, base_ids)
        matches = await self._ask_each(shards, lambda postings: postings.matching(query))
        best = await asyncio.to_thread(lambda: scoring.best(scoring.bm25(matches), count))
        return [shards[shard].hit(row) for shard, row in best]

    async def by_vector(self, base_ids: Collection[UUID], method: Code, query: bytes, count: int) -> list[Hit]:
        shards = self._of(method, base_ids)
        scores = await self._ask_each(shards, lambda vectors: vectors.similarities(query))
        return [shards[shard].hit(row) for shard, row in await asyncio.to_thread(scoring.best, scores, count)]

    def _of(self, method: Code, base_ids: Collection[UUID]) -> list[_Shard]:
        return [shard for base_id in base_ids for shard in self._shards.get((method, base_id), ())]

    def _update(self, key: tuple[Code, UUID], added: list[_Part], deleted: set[UUID]) -> None:
        stale = [
            shard
            for shard in self._shards.get(key, ())
            if (added and shard.passages <= _SHARD_PASSAGES - PART_PASSAGES)
            or (deleted and any(part.document_id in deleted for part in shard.parts))
        ]
        kept = [part for shard in stale for part in shard.parts if part.document_id not in deleted]
        self._regroup(key, stale, kept + added)

    def _regroup(self, key: tuple[Code, UUID], stale: Sequence[_Shard], parts: Sequence[_Part]) -> None:
        for shard in stale:
            shard.replaced = True
            self.opened.pop(shard, None)
        groups: list[list[_Part]] = []
        room = 0
        for part in parts:
            if part.passages > room:
                groups.append([])
                room = _SHARD_PASSAGES
            groups[-1].append(part)
            room -= part.passages
        made = [_Shard(key[0], group) for group in groups]
        self._shards[key] = [shard for shard in self._shards.get(key, ()) if not shard.replaced] + made
        self._cold += made

    async def _ask_each(self, shards: Sequence[_Shard], ask: Callable[[Any], T]) -> list[T]:
        """Those in memory go to a thread together. The others are opened one at a time, which bounds the memory."""
        ready = {shard: self.opened[shard] for shard in shards if shard in self.opened}
        answers = await asyncio.to_thread(lambda: {shard: ask(opened) for shard, opened in ready.items()})
        ready.clear()
        for shard in shards:
            if shard not in answers:
                answers[shard] = await asyncio.to_thread(ask, await self._open(shard))
        return [answers[shard] for shard in shards]

    async def _open(self, shard: _Shard) -> Any:
        async with self._opening:
            if (opened := self.opened.get(shard)) is None:
                keys = await wrapped_keys(self._log.pool, {part.document_id for part in shard.parts})
                entries: list[bytes] = []
                for start in range(0, len(shard.parts), _READS_AT_ONCE):
                    parts = shard.parts[start : start + _READS_AT_ONCE]
                    for read in await asyncio.gather(*(self._entries(p, keys.get(p.document_id)) for p in parts)):
                        entries += read
                form = scoring.Postings if shard.method == KEYWORDS else scoring.Vectors
                opened = await asyncio.to_thread(form, entries)
                if not shard.replaced:
                    self.opened[shard] = opened
            return opened

    async def _entries(self, part: _Part, wrapped_key: bytes | None) -> list[bytes]:
        """Empty ones for a document that was just deleted or is damaged, so that the others are still found."""
        if cipher := self._log.mapper(part.document_id, wrapped_key).cipher:
            try:
                return msgpack.decode(await self._blobs.get(part.document_id, cipher, part.blob), type=list[bytes])
            except Unavailable:
                log.warning("index.unreadable", document_id=part.document_id)
        return [b""] * part.passages
