"""Turns Markdown's tokens into paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from markdown_it.token import Token

from app.content.writing import markdown
from app.content.writing.package import REFERENCE, Element
from app.content.writing.text import width
from app.content.writing.word.layout import Layout
from app.content.writing.word.markup import paragraph, run, shading, w
from app.content.writing.word.numbering import Numbering
from domain.errors import Invalid

MAX_COLUMNS = 63  # Word's own limit

_SHORT_ROW = 120
_MARKS = {"strong": "b", "em": "i", "s": "strike"}
_WEB_ADDRESS = re.compile(r"https?://[^/]|mailto:", re.IGNORECASE)
_CHINESE = re.compile(r"[\u3400-\u9fff]")
_TASK = re.compile(r"\A\[([ xX])\] ")


class Body:
    def __init__(self, layout: Layout, numbering: Numbering, link_id: Callable[[str], str]) -> None:
        self._layout, self._numbering, self._link_id = layout, numbering, link_id
        self._lists: list[int] = []
        self._quotes = 0
        self._item_needs_marker = False

    def blocks(self, parsed: list[Token]) -> Iterator[Element]:
        tokens = iter(parsed)
        for token in tokens:
            if self._item_needs_marker and token.type not in ("paragraph_open", "heading_open", "fence", "code_block"):
                yield self._paragraph("ListParagraph", [])
            match token.type:
                case "heading_open":
                    yield self._paragraph(f"Heading{token.tag[1]}", self._runs(next(tokens).children or []))
                case "paragraph_open":
                    yield from self._prose(next(tokens).children or [])
                case "fence" | "code_block":
                    yield self._paragraph("Code", [run(token.content.removesuffix("\n"))])
                case "hr":
                    yield paragraph("Rule", [])
                case "table_open":
                    yield self._table(markdown.table_rows(tokens))
                    yield paragraph("Gap", [])  # also keeps two tables from joining
                case _:
                    self._nest(token)

    def _nest(self, token: Token) -> None:
        match token.type:
            case "bullet_list_open":
                self._lists.append(self._numbering.new_list(len(self._lists), start=None))
            case "ordered_list_open":
                self._lists.append(self._numbering.new_list(len(self._lists), int(token.attrs.get("start", 1))))
            case "bullet_list_close" | "ordered_list_close":
                self._lists.pop()
            case "list_item_open":
                self._item_needs_marker = True
            case "blockquote_open" | "blockquote_close":
                self._quotes += token.nesting

    @property
    def _left(self) -> int:
        return self._numbering.text_start(len(self._lists)) + self._quotes * self._layout.indent

    def _paragraph(self, style: str, runs: list[Element]) -> Element:
        if self._item_needs_marker:
            self._item_needs_marker = False
            marker = w("numPr", w("ilvl", val=len(self._lists) - 1), w("numId", val=self._lists[-1]))
            quoted = [w("ind", left=self._left, hanging=self._layout.indent)] if self._quotes else []
            return paragraph(style, runs, marker, *quoted)
        return paragraph(style, runs, *([w("ind", left=self._left)] if self._left else []))

    def _prose(self, inline: list[Token]) -> Iterator[Element]:
        if self._item_needs_marker and inline and inline[0].type == "text":
            inline[0].content = _TASK.sub(lambda box: "☐ " if box[1] == " " else "☑ ", inline[0].content)
        style = "Quote" if self._quotes else "ListParagraph" if self._lists else "BodyText"
        runs = self._runs(inline)
        if not self._layout.lines_are_paragraphs:
            yield self._paragraph(style, runs)
            return
        for is_break, line in groupby(runs, lambda one: one.find(".//{*}t") is None and one.find("{*}br") is not None):
            if not is_break:
                yield self._paragraph(style, list(line))

    def _runs(self, inline: Sequence[Token], *, bold: bool = False) -> list[Element]:
        runs: list[Element] = []
        marks, link, unlinked = Counter(strong=int(bold)), None, ""
        for token in inline:
            text = markdown.text_of(token)
            if token.tag in _MARKS:
                marks[token.tag] += token.nesting
            elif token.type == "link_open":
                target = str(token.attrs["href"])
                if _WEB_ADDRESS.match(target):
                    runs.append(link := w("hyperlink"))
                    link.set(REFERENCE, self._link_id(target))
                elif token.markup != "autolink" and target[:1] not in "#":  # a file or a share is never one click away
                    unlinked = f" ({markdown.readable(target)})"
            elif token.type == "link_close":
                text, link, unlinked = unlinked, None, ""
            if text:
                name = "InlineCode" if token.type == "code_inline" else "" if link is None else "Hyperlink"
                properties = [w("rStyle", val=name)] if name else []
                if _CHINESE.search(text):  # so that quotation marks and dashes take the Chinese font
                    properties.append(w("rFonts", hint="eastAsia"))
                properties += [w(tag) for mark, tag in _MARKS.items() if marks[mark]]
                (runs if link is None else link).append(run(text, *properties))
        return runs

    def _table(self, rows: list[list[Token]]) -> Element:
        if len(rows[0]) > MAX_COLUMNS:
            raise Invalid("file.bad_table", f"A table in Word has at most {MAX_COLUMNS} columns. Write an .xlsx file.")
        room = max(self._layout.text_width - self._left, self._layout.text_width // 2)
        needs = [min(max(width(markdown.plain(cell)) for cell in column), 30) + 4 for column in zip(*rows, strict=True)]
        widths = [room * need // sum(needs) for need in needs]
        properties = w(
            "tblPr",
            w("tblStyle", val="TableGrid"),
            w("tblW", w=room, type="dxa"),
            w("tblInd", w=self._layout.text_width - room, type="dxa"),
        )
        table = w("tbl", properties, w("tblGrid", *(w("gridCol", w=one) for one in widths)))
        for row in rows:
            is_header = row is rows[0]
            cells = [self._cell(cell, one, is_header) for cell, one in zip(row, widths, strict=True)]
            # Word cuts off a row that may not split and is taller than a page.
            whole = [w("cantSplit")] if sum(len(cell.content) for cell in row) < _SHORT_ROW else []
            table.append(w("tr", w("trPr", *whole, *([w("tblHeader")] if is_header else [])), *cells))
        return table

    def _cell(self, cell: Token, twips: int, is_header: bool) -> Element:
        shape = [w("tcW", w=twips, type="dxa"), *([shading("F2F2F2")] if is_header else []), w("vAlign", val="center")]
        flow = [*([w("keepNext")] if is_header else []), w("jc", val=cell.meta["alignment"] or "left")]
        runs = self._runs(cell.children or [], bold=is_header)
        return w("tc", w("tcPr", *shape), paragraph("TableText", runs, *flow))
