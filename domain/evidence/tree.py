"""The Merkle tree of RFC 9162, whose leaves are the hashes of the log's events."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple


class Subtree(NamedTuple):
    """The `2 ** height` leaves from `start`, which is a multiple of that number. Leaves count from 0."""

    start: int
    height: int

    @property
    def end(self) -> int:
        return self.start + (1 << self.height)


class Tree:
    """A growing tree. It keeps only the roots of its largest whole subtrees, one for each set bit of its size."""

    def __init__(self) -> None:
        self.size = 0
        self._peaks: list[bytes] = []

    @property
    def root(self) -> bytes:
        return joined(self._peaks)

    def graft(self, digest: bytes, height: int) -> None:
        self.size += 1 << height
        while not self.size >> height & 1:
            digest, height = _parent(self._peaks.pop(), digest), height + 1
        self._peaks.append(digest)

    def grow(self, event_hashes: Iterable[bytes], min_height: int = 64) -> dict[Subtree, bytes]:
        """Returns the subtrees of at least `min_height` that the new leaves complete."""
        completed, peaks = {}, self._peaks
        for event_hash in event_hashes:
            digest, height = leaf(event_hash), 0
            self.size = size = self.size + 1
            while not size >> height & 1:
                digest, height = _parent(peaks.pop(), digest), height + 1
                if height >= min_height:
                    completed[Subtree(size - (1 << height), height)] = digest
            peaks.append(digest)
        return completed


def leaf(event_hash: bytes) -> bytes:
    return sha256(b"\0" + event_hash).digest()


def joined(peaks: Sequence[bytes]) -> bytes:
    """The root over neighbouring subtrees of falling height."""
    root = peaks[-1] if peaks else sha256().digest()
    for peak in reversed(peaks[:-1]):
        root = _parent(peak, root)
    return root


def subtrees(start: int, end: int) -> Iterator[Subtree]:
    """The fewest subtrees that cover the leaves from `start` up to `end`."""
    while start < end:
        height = (end - start).bit_length() - 1
        if start:
            height = min(height, (start & -start).bit_length() - 1)
        yield Subtree(start, height)
        start += 1 << height


def siblings(index: int, size: int) -> list[range]:
    """The leaves under each hash of a leaf's inclusion proof, from the leaf upwards."""
    found, start, end = [], 0, size
    while end - start > 1:
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        if index < middle:
            found.append(range(middle, end))
            end = middle
        else:
            found.append(range(start, middle))
            start = middle
    return found[::-1]


def is_included(event_hash: bytes, index: int, proof: Sequence[bytes], size: int, root: bytes) -> bool:
    path = siblings(index, size)
    if not 0 <= index < size or len(proof) != len(path):
        return False
    digest = leaf(event_hash)
    for leaves, sibling in zip(path, proof, strict=True):
        digest = _parent(digest, sibling) if index < leaves.start else _parent(sibling, digest)
    return digest == root


def _parent(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()
