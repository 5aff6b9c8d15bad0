"""Word documents, as they would read with every tracked change accepted."""

import re
from collections.abc import Iterator

from app.content.reading import cells, graphics, tables
from app.content.reading.package import Element, Package, attribute, setting
from app.content.reading.word_outline import Outline

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTE_MARKS = {"footnote": "[^{}]", "endnote": "[^end{}]", "comment": "[^comment{}]"}
_UNSEEN = {"pPr", "rPr", "sdtPr", "del", "moveFrom", "rt"}
# Tick boxes on forms are often characters of a symbol font.
_TICK_BOXES = {
    ("Wingdings", "FE"): "☑",
    ("Wingdings", "FD"): "☒",
    ("Wingdings", "FC"): "✓",
    ("Wingdings", "A8"): "☐",
    ("Wingdings", "6F"): "☐",
    ("Wingdings 2", "52"): "☑",
    ("Wingdings 2", "A3"): "☐",
}


def read(data: bytes) -> str:
    return _WordFile(Package(data)).text()


class _WordFile:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = package.main_part()
        self._outline = Outline(package, self._main)
        self._relations = package.relations(self._main)  # of the part being read
        self._cited: dict[str, dict[str, str]] = {kind: {} for kind in _NOTE_MARKS}  # kind → id → mark
        self._table_numbers: dict[Element, int] = {}  # of those that `fill_template` can address

    def text(self) -> str:
        root = self._open(self._main)
        outermost = (table for table in root.iter("tbl") if next(table.iterancestors("tbl"), None) is None)
        self._table_numbers = {table: number for number, table in enumerate(outermost, 1)}
        body = self._text(root)
        parts = [*self._margins("header"), body, *self._margins("footer"), "\n".join(self._notes())]
        return re.sub(r"\n{3,}", "\n\n", "\n\n".join(parts)).strip("\n")

    def _open(self, part: str) -> Element:
        self._relations = self._package.relations(part)
        return self._package.xml(part)

    def _margins(self, kind: str) -> list[str]:
        texts = (self._text(self._open(part)) for part in self._package.related(self._main, kind))
        return [f"[{kind.title()}] {text}" for text in dict.fromkeys(texts) if text]

    def _notes(self) -> Iterator[str]:
        for kind, marks in self._cited.items():
            for part in self._package.related(self._main, f"{kind}s"):
                for note in self._open(part):
                    if mark := marks.get(attribute(note, "id")):
                        author = attribute(note, "author")
                        yield f"{mark}: {author and f'({author}) '}{self._text(note).strip()}"

    def _text(self, container: Element) -> str:
        lines, carried = [], ""
        for block in _children(container, "p", "tbl"):
            if block.tag == "tbl":
                lines += [carried, self._table(block), ""]
                carried = ""
            elif block.find("pPr/rPr/del") is not None or block.find("pPr/rPr/moveFrom") is not None:
                carried += self._inline(block)  # the paragraph's end was deleted, so the next one continues it
            else:
                prefix = self._outline.prefix(block)
                if text := (carried + self._inline(block)).strip():
                    lines.append(("\n" if prefix.startswith("#") else "") + prefix + text)
                carried = ""
        return "\n".join([*lines, carried]).strip("\n")

    def _table(self, table: Element) -> str:
        rows: list[list[str]] = []
        merged: dict[cells.Place, cells.Place] = {}  # first → last
        tops: dict[int, int] = {}  # by column, the row where its latest cell began
        for row in _children(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            texts = [""] * int(setting(row, "trPr/gridBefore", "0"))
            for cell in _children(row, "tc"):
                column, width = len(texts), int(setting(cell, "tcPr/gridSpan", "1"))
                merge = cell.find("tcPr/vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and column in tops:
                    texts.append(rows[tops[column]][column])
                else:
                    tops[column] = len(rows)
                    texts.append(self._text(cell))
                texts += [""] * (width - 1)
                if (first := (tops[column], column)) != (last := (len(rows), len(texts) - 1)):
                    merged[first] = last
            rows.append(texts)
        if not rows or table not in self._table_numbers:
            return tables.table(rows)
        letters = ["", *map(cells.column_name, range(max(map(len, rows))))]
        grid = tables.table([letters, *([str(number), *texts] for number, texts in enumerate(rows, 1))])
        return "\n".join([f"[Table {self._table_numbers[table]}]", grid, *cells.merged_line(merged.items())])

    def _inline(self, parent: Element) -> str:
        return "".join(self._piece(child) for child in parent if child.tag not in _UNSEEN)

    def _piece(self, element: Element) -> str:
        match tag := str(element.tag):
            case "t":
                return element.text or ""
            case "footnoteReference" | "endnoteReference" | "commentReference":
                kind = tag.removesuffix("Reference")
                marks = self._cited[kind]
                return marks.setdefault(attribute(element, "id"), _NOTE_MARKS[kind].format(len(marks) + 1))
            case "txbxContent":
                return (text := self._text(element)) and f"\n[Text box] {text}\n"
            case "hyperlink" if link := self._relations.get(attribute(element, "id")):
                text = self._inline(element)
                return text if text in ("", link.target) else f"[{text}]({link.target})"
            case "sym":
                return _TICK_BOXES.get((attribute(element, "font"), attribute(element, "char")[-2:].upper()), "")
            case "pic" | "imagedata":
                return graphics.picture(element)
            case "chart" | "relIds":
                return f"\n{graphics.linked(self._package, self._relations, element)}\n"
        return _CHARACTERS.get(tag) or self._inline(element)


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    """Looks through wrappers, such as content controls."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _children(child, *tags)
