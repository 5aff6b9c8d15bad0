"""What search takes a text to be made of, and where in a text a query matches.

Chinese has no spaces, so its terms are all characters and all pairs of neighbours. Other words count by their stems.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate, chain
from operator import add

from msgspec import Struct
from Stemmer import Stemmer  # type: ignore[import-not-found]

from domain.errors import TooLarge

MAX_QUERY_CHARACTERS = 200
PASSAGE_CHARACTERS = 8000

_MAX_WORD = 64
_SHORT = 24
_REMEMBERED = 50_000
_SNIPPET_BEFORE, _SNIPPET_AFTER = 30, 90
_UNSPACED = "\u3007\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003ffff"
"""Han characters, and the kana and hangul that are written among them."""
_PHRASE = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"[^\W_{_UNSPACED}]{{1,{_MAX_WORD}}}")
_DIGITS_OR_LETTERS = re.compile(r"\d+|\D+")
_REST_OF_WORD = re.compile(rf"[^\W{_UNSPACED}]{{0,{_MAX_WORD}}}")

_stem: Callable[[str], str] = Stemmer("english", maxCacheSize=0).stemWord


class _Folding(dict[int, str]):
    """Character by character, so that the time is linear and a place in the result maps back to the original."""

    def __missing__(self, code: int) -> str:
        bare = "".join(part for part in unicodedata.normalize("NFKD", chr(code)) if not unicodedata.combining(part))
        folded = unicodedata.normalize("NFC", bare.casefold())
        if code <= 0xFFFF:
            self[code] = folded
        return folded


class _Terms(dict[str, list[str]]):
    """The terms of what stands between spaces. It remembers only those of short words, which recur."""

    def __missing__(self, token: str) -> list[str]:
        folded, terms = token.translate(_FOLDING), list[str]()
        for word in _WORD.findall(folded):
            terms += _terms_of_word(word)
        for phrase in _PHRASE.findall(folded):
            terms += phrase
            terms += _pairs(phrase)
        if len(token) <= _SHORT and token.isascii():
            if len(self) >= _REMEMBERED:
                self.clear()
            self[token] = terms
        return terms


_FOLDING = _Folding()
_TERMS = _Terms()


def terms_of(text: str) -> set[str]:
    """Case, width and accents make no difference."""
    return set(chain.from_iterable(map(_TERMS.__getitem__, set(text.split()))))


def passages(text: str) -> Iterator[tuple[int, str]]:
    """A text in stretches of bounded size, each with its start. They overlap, so that no phrase is lost at a cut."""
    start = 0
    while start < len(text):
        yield start, (passage := passage_at(text, start))
        if start + len(passage) == len(text):
            return
        start = _end_of_word(text, start + PASSAGE_CHARACTERS - MAX_QUERY_CHARACTERS - _MAX_WORD)


def passage_at(text: str, start: int) -> str:
    return text[start : _end_of_word(text, start + PASSAGE_CHARACTERS)]


class Query(Struct, frozen=True):
    """A text matches if it has every stem, and every phrase unbroken."""

    stems: frozenset[str]
    phrases: frozenset[str]

    @classmethod
    def parse(cls, text: str) -> "Query":
        if len(text) > MAX_QUERY_CHARACTERS:
            raise TooLarge("search.too_long", f"A search can have at most {MAX_QUERY_CHARACTERS} characters.")
        folded = text.translate(_FOLDING)
        return cls(frozenset(map(_stem, _WORD.findall(folded))), frozenset(_PHRASE.findall(folded)))

    @property
    def terms(self) -> set[str]:
        """Every match has all of these. So may a text in which a phrase's pairs lie apart: `snippet` tells."""
        return {*self.stems, *(term for phrase in self.phrases for term in list(_pairs(phrase)) or [phrase])}

    def snippet(self, passage: str) -> str | None:
        """The text around the first match, on one line, or None if the passage does not match."""
        folded = passage.translate(_FOLDING)
        places = [folded.find(phrase) for phrase in self.phrases]
        missing = set(self.stems)
        for word in _WORD.finditer(folded):
            if not missing:
                break
            if not missing.isdisjoint(terms := _terms_of_word(word[0])):
                missing.difference_update(terms)
                places.append(word.start())
        if missing or (place := min(places, default=-1)) < 0:
            return None
        if len(folded) != len(passage):
            place = bisect_right(list(accumulate(len(_FOLDING[code]) for code in map(ord, passage))), place)
        start, end = max(0, place - _SNIPPET_BEFORE), place + _SNIPPET_AFTER
        return "…" * (start > 0) + " ".join(passage[start:end].split()) + "…" * (end < len(passage))


@lru_cache(maxsize=20_000)
def _terms_of_word(word: str) -> tuple[str, ...]:
    """FY2026 is also found as FY and as 2026."""
    return tuple(map(_stem, {word, *_DIGITS_OR_LETTERS.findall(word)}))


def _pairs(phrase: str) -> Iterator[str]:
    return map(add, phrase, phrase[1:])


def _end_of_word(text: str, place: int) -> int:
    rest = _REST_OF_WORD.match(text, place)
    assert rest, "it may be empty"
    return rest.end()
