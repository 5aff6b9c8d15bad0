"""A person's current memories, and which of them bear on a text."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from math import log, sqrt
from typing import NamedTuple, Self
from uuid import UUID

from domain.memory.memories import Memory
from domain.names import canonical
from domain.search.terms import is_one_character, terms_of

_QUESTION_EDGE = 500
"""Of a long message, this many characters at each end count. That is where people put their question."""
_SINGLE_CHARACTER_WEIGHT = 0.3


class Indexed(NamedTuple):
    memory: Memory
    terms: frozenset[int]

    @classmethod
    def of(cls, memory: Memory) -> Self:
        return cls(memory, frozenset(terms_of(memory.text)))


class Recollection:
    """As of one moment: it does not change."""

    def __init__(self, newest_first: Iterable[Indexed] = ()) -> None:
        self.indexed = {one.memory.id: one for one in newest_first}

    @property
    def memories(self) -> list[Memory]:
        """The newest first."""
        return [one.memory for one in self.indexed.values()]

    def current(self, memory_id: UUID, version: int) -> bool:
        """False once the memory is forgotten or edited."""
        return memory_id in self.indexed and self.indexed[memory_id].memory.version == version

    def saying(self, text: str) -> Memory | None:
        """The memory with this text, whatever the case, width and spacing."""
        wanted = gist(text)
        return next((memory for memory in self.memories if gist(memory.text) == wanted), None)

    def relevant(self, text: str, limit: int = 6) -> list[Memory]:
        """All memories if there are no more than `limit`, and otherwise the best matches."""
        return self.memories if len(self.indexed) <= limit else self.matching(text, limit)

    def matching(self, text: str, limit: int) -> list[Memory]:
        """The memories that share a term with the text, the best first. Rare terms and short memories count more."""
        if len(text) > 2 * _QUESTION_EDGE:
            text = f"{text[:_QUESTION_EDGE]} {text[-_QUESTION_EDGE:]}"
        asked = terms_of(text)
        shared = [(one, terms) for one in self.indexed.values() if (terms := one.terms & asked)]
        weights = {
            term: log((len(self.indexed) + 1) / (count + 0.5))
            * (_SINGLE_CHARACTER_WEIGHT if is_one_character(term) else 1)
            for term, count in Counter(chain.from_iterable(terms for _, terms in shared)).items()
        }

        def score(one: Indexed, terms: frozenset[int]) -> float:
            return sum(map(weights.__getitem__, terms)) / sqrt(20 + len(one.terms))

        return [one.memory for one, _ in sorted(shared, key=lambda match: -score(*match))[:limit]]


def gist(text: str) -> str:
    """Equal for texts that count as the same memory."""
    return " ".join(canonical(text).split())
