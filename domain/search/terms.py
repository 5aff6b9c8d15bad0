"""What search takes a text to be made of, and where in a text a query matches.

Chinese has no spaces, so its terms are all characters and all pairs of neighbours. Other words count by their stems.
A term is a number of 64 bits: a character's code, the codes of a pair, or a stem's checksum.
"""

import re
import struct
import sys
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from Stemmer import Stemmer  # type: ignore[import-not-found]

from domain.errors import TooLarge

MAX_QUERY_CHARACTERS = 200
PASSAGE_CHARACTERS = 8000
MAX_PASSAGES = 512
"""Those of a text that would have more are longer."""

_MAX_WORD = 64
_OVERLAP = MAX_QUERY_CHARACTERS + _MAX_WORD
_TERM = struct.Struct("<Q")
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


_FOLDING = _Folding()


class Terms:
    """The terms of many texts, which are cheaper to take together. Case, width and accents make no difference."""

    def __init__(self) -> None:
        self.at_most = 0
        self._words: list[bytes] = []
        self._phrases: list[str] = []

    def add(self, text: str) -> None:
        folded = text.translate(_FOLDING)
        self._words.append(words := b"".join(map(_packed_terms, set(_WORD.findall(folded)))))
        self._phrases.append(phrases := "" if folded.isascii() else "\0".join([*_PHRASE.findall(folded), ""]))
        self.at_most += len(words) // _TERM.size + 2 * len(phrases)

    def listed(self) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """Terms, and beside each the number of its text. A text's term may come more than once."""
        texts = np.arange(len(self._words), dtype=np.uint64)
        words = np.frombuffer(b"".join(self._words), "<u8")
        of_words = texts.repeat([len(packed) // _TERM.size for packed in self._words])
        characters = np.frombuffer("".join(self._phrases).encode("utf-32-le"), "<u4").astype(np.uint64)
        of_characters = texts.repeat([*map(len, self._phrases)])
        singles = np.flatnonzero(characters)
        pairs = singles[characters[singles + 1] > 0]
        return (
            np.concatenate([words, characters[singles], characters[pairs] << 32 | characters[pairs + 1]]),
            np.concatenate([of_words, of_characters[singles], of_characters[pairs]]),
        )


def terms_of(text: str) -> set[int]:
    terms = Terms()
    terms.add(text)
    return set(terms.listed()[0].tolist())


def is_one_character(term: int) -> bool:
    return term <= sys.maxunicode


def passages(text: str) -> Iterator[tuple[int, str]]:
    """A text in stretches of bounded size, each with its start. They overlap, so that no phrase is lost at a cut."""
    start = 0
    while start < len(text):
        yield start, (passage := passage_at(text, start))
        if start + len(passage) == len(text):
            return
        start = _end_of_word(text, start + _stride(text))


def passage_at(text: str, start: int) -> str:
    return text[start : _end_of_word(text, start + _stride(text) + _OVERLAP)]


class Query(Struct, frozen=True, dict=True):
    """A text matches if it has every stem, and every phrase unbroken."""

    stems: frozenset[str]
    phrases: frozenset[str]

    @classmethod
    def parse(cls, text: str) -> "Query":
        if len(text) > MAX_QUERY_CHARACTERS:
            raise TooLarge("search.too_long", f"A search can have at most {MAX_QUERY_CHARACTERS} characters.")
        folded = text.translate(_FOLDING)
        return cls(frozenset(map(_stem, _WORD.findall(folded))), frozenset(_PHRASE.findall(folded)))

    @cached_property
    def terms(self) -> set[int]:
        """Every match has all of these. So may a text in which a phrase's pairs lie apart: `snippet` tells."""
        unspaced = (
            t for phrase in self.phrases for t in terms_of(phrase) if len(phrase) == 1 or not is_one_character(t)
        )
        return {*map(_term_of, self.stems), *unspaced}

    def snippet(self, passage: str) -> str | None:
        """The text around the first match, on one line, or None if the passage does not match."""
        folded = passage.translate(_FOLDING)
        places = [folded.find(phrase) for phrase in self.phrases]
        missing = set(self.stems)
        for word in _WORD.finditer(folded):
            if not missing:
                break
            if not missing.isdisjoint(stems := _stems_of(word[0])):
                missing.difference_update(stems)
                places.append(word.start())
        if missing or (place := min(places, default=-1)) < 0:
            return None
        if len(folded) != len(passage):
            place = bisect_right(list(accumulate(len(_FOLDING[code]) for code in map(ord, passage))), place)
        start, end = max(0, place - _SNIPPET_BEFORE), place + _SNIPPET_AFTER
        return "…" * (start > 0) + " ".join(passage[start:end].split()) + "…" * (end < len(passage))


@lru_cache(maxsize=20_000)
def _stems_of(word: str) -> tuple[str, ...]:
    """FY2026 is also found as FY and as 2026."""
    return (_stem(word),) if word.isalpha() else tuple(map(_stem, {word, *_DIGITS_OR_LETTERS.findall(word)}))


@lru_cache(maxsize=50_000)
def _packed_terms(word: str) -> bytes:
    return b"".join([_TERM.pack(_term_of(stem)) for stem in _stems_of.__wrapped__(word)])


def _term_of(stem: str) -> int:
    return ord(stem) if len(stem) == 1 else 1 << 63 | crc32(stem.encode())


def _stride(text: str) -> int:
    return max(PASSAGE_CHARACTERS - _OVERLAP, 1 + len(text) // MAX_PASSAGES)


def _end_of_word(text: str, place: int) -> int:
    rest = _REST_OF_WORD.match(text, place)
    assert rest, "it may be empty"
    return rest.end()
