"""What calamine leaves out of an xlsx sheet: its comments, and the number formats that change what a value means.

A sheet's XML can run to a gigabyte, so it is searched, not parsed a second time. The same search finds merged cells.
"""

import re
from collections.abc import Iterator
from typing import IO

from msgspec import Struct

from app.content.reading.cells import PERCENT, Place, column_number
from app.content.reading.package import Package, attribute

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")


class SheetLayout(Struct):
    merged: list[tuple[Place, Place]]
    formats: dict[int, dict[int, str]] = {}  # column → row → format
    comments: list[tuple[str, str]] = []


class XlsxLayouts:
    def __init__(self, data: bytes) -> None:
        self._package = package = Package(data)
        main = package.main_part()
        relations = package.relations(main)
        sheets = package.xml(main).iterfind("sheets/sheet")
        self._parts = {sheet.get("name"): relations.get(attribute(sheet, "id")) for sheet in sheets}
        self._formats = dict(_style_formats(package, main))

    def of(self, sheet: str) -> SheetLayout:
        layout = SheetLayout([])
        if (part := self._parts.get(sheet)) is None:
            return layout
        # Every writer puts a cell's name before its style. A cell with no value ends in "/>".
        styled = re.compile(rb'c r="([A-Z]++)(\d++)"(?: t="n")?+ s="(%b)"(?!/)' % b"|".join(self._formats))
        for xml in _whole_tags(self._package.open(part.target)):
            if b"mergeCell" in xml:
                layout.merged += [(_place(*found[:2]), _place(*found[2:])) for found in _MERGED.findall(xml)]
            if self._formats:
                for letters, number, style in styled.findall(xml):
                    layout.formats.setdefault(column_number(letters), {})[int(number) - 1] = self._formats[style]
        for comments in self._package.related(part.target, "comments"):
            for comment in self._package.xml(comments).iter("comment"):
                text = "".join(piece.text or "" for piece in comment.iter("t"))
                layout.comments.append((comment.get("ref", ""), " ".join(text.split())))
        return layout


def _style_formats(package: Package, main: str) -> Iterator[tuple[bytes, str]]:
    for part in package.related(main, "styles"):
        styles = package.xml(part)
        own = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iterfind("numFmts/numFmt")}
        codes = _BUILT_IN_FORMATS | own
        for index, style in enumerate(styles.iterfind("cellXfs/xf")):
            code = _LITERALS.sub("", codes.get(style.get("numFmtId", ""), "")).partition(";")[0]
            if PERCENT in code:
                yield b"%d" % index, PERCENT
            elif re.fullmatch("00+", code):
                yield b"%d" % index, code


def _whole_tags(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := stream.read(1 << 20):
        xml, _, rest = (rest + chunk).rpartition(b">")
        yield xml


def _place(letters: bytes, number: bytes) -> Place:
    return int(number) - 1, column_number(letters)
