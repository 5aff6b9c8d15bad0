"""Writes and reads the sealed segments of the search index.

Each batch of passages becomes a segment, and now and then swallows the latest ones. So there are few small segments,
and a posting is written again only a few times.
"""

from collections.abc import AsyncIterator, Collection, Sequence
from itertools import pairwise
from uuid import UUID

import numpy as np

from app.log.cipher import KeyCipher
from app.log.keys import Keys
from domain.search import postings
from domain.search.postings import HASH_BITS, SPAN, NewPassages, Numbers, Postings
from domain.search.term_hashes import TermHasher
from projections import segments
from projections.segments import Segment
from projections.tables import LAST, Connection, Pool

SEGMENT_POSTINGS = 1 << 18
"""A search reads from every segment, and an erasure writes some anew."""
_BUCKET_POSTINGS = 512
_GROWTH = 8
_MOST_MERGED = 100
_SEGMENTS_AT_A_TIME = 32


class Index:
    def __init__(self, keys: Keys) -> None:
        self._hasher = TermHasher(keys.digest("search terms", b""))
        self._cipher = KeyCipher(keys.digest("search index", b""))

    async def add(self, connection: Connection, new: NewPassages) -> None:
        """Its passages must follow all that the index has."""
        added = new.postings(self._hasher)
        latest = await segments.latest(connection, LAST, _MOST_MERGED)
        near = [(first, size) for first, size in latest if new.numbers[-1] - first < SPAN]
        firsts = [first for first, _ in near[: _count_to_merge([size for _, size in near], len(added))]]
        taken = await segments.take(connection, firsts) if firsts else []
        merged = postings.merged([*map(self._opened, taken), added])
        await self._put(connection, min(firsts, default=new.numbers[0]), merged)

    async def remove(self, connection: Connection, numbers: Sequence[int]) -> None:
        unwanted = np.array(numbers)
        for first in await segments.holding(connection, numbers):
            [segment] = await segments.take(connection, [first])
            await self._put(connection, first, postings.without(self._opened(segment), first, unwanted))

    async def matching(
        self, pool: Pool, terms: Collection[int], owner_id: UUID | None, before: int = LAST
    ) -> AsyncIterator[Numbers]:
        """The passages that may have all the terms, in sorted parts, the newest part first.

        With `owner_id`, few are other people's. It asks for stretches of passages rather than for segments, which a
        merge or a rebuild may cut differently between two queries.
        """
        commonness = dict.fromkeys(self._hasher.hashes([*terms]).tolist(), 0.0)
        while latest := await segments.latest(pool, before, _SEGMENTS_AT_A_TIME):
            firsts = [first for first, _ in reversed(latest)]
            found = await self._having_all(pool, np.array([*pairwise([*firsts, before])]), commonness, owner_id)
            yield found[(firsts[0] <= found) & (found < before)]
            before = firsts[0]

    async def _having_all(
        self, pool: Pool, stretches: Numbers, commonness: dict[int, float], owner_id: UUID | None
    ) -> Numbers:
        """The rarest term goes first, since it leaves the fewest stretches. This keeps `commonness` up to date."""
        found = None
        for term_hash in sorted(commonness, key=commonness.__getitem__):
            having = await self._having(pool, stretches, term_hash, owner_id)
            commonness[term_hash] = len(having) / len(stretches)
            found = having if found is None else postings.among(found, having)
            stretches = stretches[np.diff(found.searchsorted(stretches)).ravel() > 0]
            if not len(stretches):
                break
        assert found is not None, "a query has terms"
        return found

    async def _having(self, pool: Pool, stretches: Numbers, term_hash: int, owner_id: UUID | None) -> Numbers:
        buckets = await segments.buckets_at(pool, stretches.tolist(), postings.shortened(term_hash), 1 << HASH_BITS)
        found = [
            postings.having(postings.from_buckets([self._cipher.decrypt(bucket)]), first, term_hash, owner_id)
            for first, bucket in buckets
        ]
        return np.sort(np.concatenate([np.empty(0, np.int64), *found]))

    async def _put(self, connection: Connection, first: int, these: Postings) -> None:
        if size := len(these):
            buckets = postings.in_buckets(these, 1 + size // _BUCKET_POSTINGS)
            await segments.put(connection, Segment(first, size, [*map(self._cipher.encrypt, buckets)]))

    def _opened(self, segment: Segment) -> Postings:
        return postings.from_buckets(map(self._cipher.decrypt, segment.buckets))


def _count_to_merge(latest_sizes: list[int], added: int) -> int:
    """A segment is written again only to become part of one that is much larger, or large enough to stay."""
    count, total = 0, added
    for number, size in enumerate(latest_sizes, 1):
        if size >= SEGMENT_POSTINGS // 2 or (total := total + size) > SEGMENT_POSTINGS:
            break
        if total >= min(_GROWTH * size, SEGMENT_POSTINGS // 2):
            count = number
    return count
