"""The arithmetic of search, over a few thousand passages at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]

_K1, _B = 1.2, 0.75
_ROWS_AT_ONCE = 128
"""Vectors are widened in blocks that stay in the processor's cache."""


class Postings:
    """For each term, the passages that have it and how often."""

    def __init__(self, entries: Sequence[bytes]) -> None:
        self.lengths = np.array([len(entry) // 4 for entry in entries], np.int32)
        terms = np.frombuffer(b"".join(entries), "<i4").astype(np.int64)
        pairs, counts = np.unique(terms << 16 | np.repeat(np.arange(len(entries)), self.lengths), return_counts=True)
        terms = pairs >> 16
        starts = np.flatnonzero(np.diff(terms, prepend=terms[:1] - 1))
        self._terms = terms[starts].astype(np.int32)
        self._starts = np.append(starts, len(pairs)).astype(np.int32)
        self._passages = pairs.astype(np.uint16)
        self._counts = counts.clip(max=255).astype(np.uint8)
        self.bytes = sum(a.nbytes for a in (self.lengths, self._terms, self._starts, self._passages, self._counts))

    def matching(self, query: bytes) -> "Matches":
        terms = np.unique(np.frombuffer(query, "<i4"))
        first, last = (self._starts[self._terms.searchsorted(terms, side)] for side in ("left", "right"))
        sizes = last - first
        at = np.arange(sizes.sum()) + np.repeat(first - (sizes.cumsum() - sizes), sizes)
        return Matches(self.lengths, sizes, self._passages[at], self._counts[at])


class Matches(NamedTuple):
    """The postings of a query's terms, one term after another. `sizes` says how many each has."""

    lengths: NDArray[np.int32]
    sizes: NDArray[np.int32]
    passages: NDArray[np.uint16]
    counts: NDArray[np.uint8]


def bm25(shards: Sequence[Matches]) -> list[Scores]:
    """How rare a term is counts among these shards alone, so no score tells of passages that the asker may not read."""
    total = sum(len(shard.lengths) for shard in shards)
    usual_length = max(1, sum(int(shard.lengths.sum()) for shard in shards)) / max(1, total)
    having = np.sum([shard.sizes for shard in shards], axis=0)
    rarity = np.log1p((total - having + 0.5) / (having + 0.5)).astype(np.float32)
    scores: list[Scores] = []
    for shard in shards:
        damping = (_K1 * (1 - _B + _B * shard.lengths / usual_length)).astype(np.float32)
        weights = np.repeat(rarity, shard.sizes) * shard.counts / (shard.counts + damping[shard.passages])
        scores.append(np.bincount(shard.passages, weights, len(damping)).astype(np.float32))
    return scores


class Vectors:
    """If a server changed its model unannounced, vectors of another size than the query's match nothing."""

    def __init__(self, entries: Sequence[bytes]) -> None:
        width = len(next(filter(None, reversed(entries)), b"\0"))
        rows = b"".join(entry if len(entry) == width else bytes(width) for entry in entries)
        self._rows = np.frombuffer(rows, np.int8).reshape(-1, width)
        self._norms = np.linalg.norm(self._rows.astype(np.float32), axis=1).clip(min=1)
        self.bytes = self._rows.nbytes + self._norms.nbytes

    def similarities(self, query: bytes) -> Scores:
        vector = np.frombuffer(query, np.int8).astype(np.float32)
        scores: Scores = np.zeros_like(self._norms)
        if len(vector) == self._rows.shape[1]:
            for start in range(0, len(scores), _ROWS_AT_ONCE):
                block = slice(start, start + _ROWS_AT_ONCE)
                scores[block] = self._rows[block].astype(np.float32) @ vector
        scores /= self._norms
        return scores


def best(shards: Sequence[Scores], count: int) -> list[tuple[int, int]]:
    """The shard and the row of the highest scores above zero, the highest first."""
    if not shards:
        return []
    scores, starts = np.concatenate(shards), np.cumsum([0, *map(len, shards)])
    top = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    top = top[np.lexsort((top, -scores[top]))]
    top = top[scores[top] > 0]
    shard = starts.searchsorted(top, "right") - 1
    return list(zip(shard.tolist(), (top - starts[shard]).tolist(), strict=True))
