"""The arithmetic of the search index.

A posting says that a passage has a term. It is 64 bits: 28 of the term's hash, 12 of the owner's id, and the last 24
of the passage's number. So sorting postings puts a term's together, and among those a person's.
"""

from collections.abc import Iterable, Sequence
from uuid import UUID

import numpy as np
from numpy.typing import ArrayLike, NDArray

from domain.search.term_hashes import TermHasher
from domain.search.terms import Terms

Postings = NDArray[np.uint64]
"""Sorted. Their passages' numbers are less than `SPAN` apart."""
Numbers = NDArray[np.int64]

HASH_BITS, _OWNER_BITS, _NUMBER_BITS = 28, 12, 24
SPAN = 1 << _NUMBER_BITS
_BELOW_HASH = _OWNER_BITS + _NUMBER_BITS
_STORED = np.dtype("<u8")


class NewPassages:
    """Collects passages in the order of their numbers."""

    def __init__(self) -> None:
        self.numbers: list[int] = []
        self.terms = Terms()
        self._tails: list[int] = []

    def add(self, number: int, owner_id: UUID, text: str) -> None:
        self.numbers.append(number)
        self.terms.add(text)
        self._tails.append(_owner_part(owner_id) | number % SPAN)

    def postings(self, hasher: TermHasher) -> Postings:
        terms, passages = self.terms.listed()
        found = np.sort(hasher.hashes(terms) << _BELOW_HASH | np.array(self._tails, np.uint64)[passages])
        return np.delete(found, np.flatnonzero(found[1:] == found[:-1]))


def shortened(term_hash: int) -> int:
    """As much of it as a posting has."""
    return term_hash % (1 << HASH_BITS)


def merged(parts: Sequence[Postings]) -> Postings:
    return np.sort(np.concatenate(parts)) if len(parts) > 1 else parts[0]


def in_buckets(postings: Postings, count: int) -> list[bytes]:
    """The postings of a term are in the bucket `shortened(term_hash) * count >> HASH_BITS`."""
    buckets = (postings >> _BELOW_HASH) * count >> HASH_BITS
    ends = buckets.searchsorted(np.arange(1, count, dtype=np.uint64))
    return [bucket.tobytes() for bucket in np.split(postings.astype(_STORED), ends)]


def from_buckets(buckets: Iterable[bytes]) -> Postings:
    return np.frombuffer(b"".join(buckets), _STORED)


def having(postings: Postings, first: int, term_hash: int, owner_id: UUID | None) -> Numbers:
    """The passages that have a term. Some may be another owner's. `first` is the lowest that a number can be."""
    lowest = shortened(term_hash) << _BELOW_HASH | (_owner_part(owner_id) if owner_id else 0)
    highest = lowest | (SPAN if owner_id else 1 << _BELOW_HASH) - 1
    found = postings[postings.searchsorted(np.uint64(lowest)) : postings.searchsorted(np.uint64(highest), "right")]
    return _numbers(found, first)


def without(postings: Postings, first: int, numbers: Numbers) -> Postings:
    return postings[~np.isin(_numbers(postings, first), numbers)]


def among(numbers: ArrayLike, ascending: Numbers) -> Numbers:
    """Those of the first that are in the second, in their order."""
    wanted = np.asarray(numbers, np.int64)
    return (
        wanted[ascending.take(ascending.searchsorted(wanted), mode="clip") == wanted] if len(ascending) else ascending
    )


def _numbers(postings: Postings, first: int) -> Numbers:
    return first + ((postings - first) & SPAN - 1).astype(np.int64)


def _owner_part(owner_id: UUID) -> int:
    return owner_id.int % (1 << _OWNER_BITS) << _NUMBER_BITS
