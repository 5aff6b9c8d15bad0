"""Cuts a document's text into passages that each lie on one page and in one section, and names them for citing."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, Self
from uuid import UUID

from msgspec import Struct

from domain.errors import NotFound
from domain.search.terms import Terms

MAX_PASSAGES = 50_000
PASSAGE_BYTES = 1000
"""Bytes, because a Chinese character says about as much as three letters."""

_OVERLAP_BYTES = 200
_TABLE_HEAD_BYTES = 400
_MAX_LABEL = 100
_LINE = re.compile(r"\S[^\n]*")
_PLACE = re.compile(r"\[(Page|Slide|Sheet) ((?<=t ).{1,100}|\d{1,6})\]\s*")
_HEADING = re.compile(r"(#{1,9}) +(\S.*)")
# A sentence. Failing that, words up to a space or a comma. Failing that, as much as surely fits.
_PIECE = re.compile(r".{1,240}?(?:[。！？；]|[.!?;]\s|$)|.{1,240}[\s，、]|.{1,240}")
_CLAUSE_END = re.compile(r"[\n。！？；，]|[.!?;,]\s")
_MARK = re.compile(r"([0-9a-f]{8})-([1-9][0-9]{0,5})")


class Place(Struct, frozen=True):
    kind: Literal["page", "slide", "sheet"]
    name: str


class Passage(Struct, frozen=True):
    text: str
    place: Place | None = None
    section: str = ""
    """The headings above it, from the top down."""

    def title(self, document_name: str) -> str:
        place = f"{self.place.kind.title()} {self.place.name}" if self.place else ""
        return " · ".join(filter(None, (document_name, place, self.section)))

    def searched_text(self, document_name: str) -> str:
        """A passage often leaves its subject to the names above it."""
        sheet = self.place.name if self.place and self.place.kind == "sheet" else ""
        return "\n".join(filter(None, (document_name.rsplit(".", 1)[0], sheet, self.section, self.text)))


class Mark(NamedTuple):
    """Short enough for a model to copy. No two documents' ids begin alike."""

    prefix: str
    number: int
    """Of the passage, from 1."""

    @classmethod
    def of(cls, document_id: UUID, number: int) -> Self:
        return cls(document_id.hex[:8], number)

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (found := _MARK.fullmatch(text)):
            raise NotFound("passage")
        return cls(found[1], int(found[2]))

    @property
    def ids(self) -> tuple[UUID, UUID]:
        """The first and the last id that it could stand for."""
        return UUID(self.prefix.ljust(32, "0")), UUID(self.prefix.ljust(32, "f"))

    def __str__(self) -> str:
        return f"{self.prefix}-{self.number}"


def counted_terms(text: str) -> list[int]:
    """Each term, once for each clause that has it."""
    terms = Terms()
    for clause in _CLAUSE_END.split(text):
        terms.add(clause)
    return [term for term, _ in set(zip(*(column.tolist() for column in terms.listed()), strict=True))]


def cut(text: str) -> Iterator[Passage]:
    cutter = _Cutter()
    for line in _LINE.finditer(text):
        yield from cutter.take(line[0].rstrip())
    yield from cutter.end()


class _Cutter:
    def __init__(self) -> None:
        self._place: Place | None = None
        self._headings: dict[int, str] = {}
        self._table_head: list[str] = []
        self._in_code = False
        self._pieces: list[str] = []
        self._size = 0
        self._has_body = False

    def take(self, line: str) -> Iterator[Passage]:
        self._in_code ^= line.startswith("```")
        if place := _PLACE.fullmatch(line):
            yield from self.end()
            self._place = Place(place[1].lower(), place[2])  # type: ignore[arg-type]
            self._headings, self._table_head, self._in_code = {}, [], False
            return
        heading = None if self._in_code else _HEADING.fullmatch(line)
        if heading:
            if self._has_body:
                yield from self.end()
            level = len(heading[1])
            self._headings = {n: name for n, name in self._headings.items() if n < level}
            self._headings[level] = heading[2][:_MAX_LABEL]
        if not line.startswith("|"):
            self._table_head = []
        for piece in _pieces_of(line):
            if self._size + _bytes(piece) > PASSAGE_BYTES:
                carried = self._carried()
                yield from self.end()
                self._add(carried)
            self._add(piece)
            self._has_body |= not heading
        # A sheet's table opens with column letters and a rule, and only then has its own first row.
        if line.startswith("|") and len(self._table_head) < (3 if self._place and self._place.kind == "sheet" else 2):
            self._table_head.append(line + "\n")

    def end(self) -> Iterator[Passage]:
        if text := "".join(self._pieces).strip():
            yield Passage(text, self._place, " › ".join(self._headings.values()))
        self._pieces, self._size, self._has_body = [], 0, False

    def _carried(self) -> str:
        """What the next passage repeats, so that rows keep their column names and sentences their lead."""
        if self._table_head:
            return head if _bytes(head := "".join(self._table_head)) <= _TABLE_HEAD_BYTES else ""
        return self._pieces[-1] if self._pieces and _bytes(self._pieces[-1]) <= _OVERLAP_BYTES else ""

    def _add(self, piece: str) -> None:
        self._pieces.append(piece)
        self._size += _bytes(piece)


def _pieces_of(line: str) -> Iterator[str]:
    if len(line) < PASSAGE_BYTES and _bytes(line) < PASSAGE_BYTES:
        yield line + "\n"
    else:
        yield from (piece[0] + "\n" * (piece.end() == len(line)) for piece in _PIECE.finditer(line))


def _bytes(text: str) -> int:
    return len(text.encode())
