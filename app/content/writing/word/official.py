"""The layout of official documents in China, GB/T 9704-2012: 22 lines of 28 characters on 156 by 225 mm."""

import re

from markdown_it.token import Token

from app.content.writing import markdown
from app.content.writing.package import Element
from app.content.writing.text import width
from app.content.writing.word.layout import TWIPS_PER_MM, Layout
from app.content.writing.word.markup import W, border, page_number, paragraph, run, w
from app.content.writing.word.styles import common, font, heading, style
from domain.errors import Invalid

_LINE = 579
_CHARACTER = 315  # size 3 is 320, set a little tight so that 28 fit
_SMALL_CHARACTER = 280  # size 4
_RED = "FF0000"
_DISPLAY_FONT = "方正小标宋简体"
_MASTHEAD_DROP = round(35 * TWIPS_PER_MM)
_MASTHEAD_POINTS = 54


class Official(Layout, tag="official"):
    margins_mm = {"top": 37, "right": 26, "bottom": 35, "left": 28, "header": 15, "footer": 25}
    indent = list_margin = 2 * _CHARACTER
    lines_are_paragraphs = True

    issuer: str = ""
    masthead: str = ""
    number: str = ""
    copy_number: str = ""
    secrecy: str = ""
    urgency: str = ""
    signer: str = ""
    to: str | list[str] = ""
    attachments: str | list[str] = ""
    date: str = ""
    note: str = ""
    cc: str | list[str] = ""
    printer: str = ""
    printed: str = ""

    def prepare(self, tokens: list[Token]) -> None:
        """An opening `#` heading is the title, and the highest of the other headings is the first level."""
        if tokens and tokens[0].tag == "h1":
            text = markdown.plain(tokens[1])
            is_only = sum(token.type == "heading_open" and token.tag == "h1" for token in tokens) == 1
            if text == self.title.replace("\n", "") or (is_only and not self.title):
                self.title = self.title or text
                del tokens[:3]
        if missing := [name for name in ("issuer", "title") if not getattr(self, name).strip()]:
            raise Invalid("file.bad_front_matter", f"The official layout needs {' and '.join(missing)} in its fields.")
        headings = [token for token in tokens if token.type == "heading_open"]
        highest = min((int(token.tag[1]) for token in headings), default=1)
        for token in headings:
            token.tag = f"h{int(token.tag[1]) - highest + 1}"

    def styles(self) -> list[Element]:
        def indented() -> tuple[Element, Element]:
            return w("ind", firstLine=self.indent), w("jc", val="both")

        letters = font("仿宋", 16)
        letters.insert(1, w("spacing", val=_CHARACTER - 320))
        return [
            *common(letters, _spacing()),
            style("Title", font(_DISPLAY_FONT, 22), w("keepNext"), _spacing(2), w("jc", val="center")),
            style("Masthead", font(_DISPLAY_FONT, _MASTHEAD_POINTS), w("jc", val="center")),
            style("Marking", font("黑体", 16, "黑体")),
            *(
                heading(level, font(face, 16), *indented())
                for level, face in enumerate(("黑体", "楷体", "仿宋", "仿宋", "仿宋", "仿宋"), 1)
            ),
            style("Body Text", None, *indented()),
            style("List Paragraph", None),
            style("Quote", font("楷体", 16)),
            style("Table Text", font("仿宋", 12), w("spacing", line=240, lineRule="auto")),
            style("Imprint", font("仿宋", 14), w("ind", left=_SMALL_CHARACTER, right=_SMALL_CHARACTER)),
            style("footer", font("宋体", 14, "宋体"), w("spacing", line=_SMALL_CHARACTER, lineRule="exact")),
        ]

    def around(self, body: list[Element]) -> list[Element]:
        opening = [paragraph("Title", self.title.strip())]
        opening.append(paragraph("Normal", _listed(self.to, "："), w("keepNext"), *([_spacing(1)] if self.to else [])))
        if body and body[-1].tag == f"{W}p":  # the signature never stands on a page without text
            body[-1][0].insert(1, w("keepNext"))
        return [*self._head(), *opening, *body, *self._attachments(), *self._signature(), *self._imprint()]

    def footers(self) -> list[Element]:
        return [
            paragraph(
                "Footer",
                [run("— "), page_number(), run(" —")],
                w("ind", **{side: _SMALL_CHARACTER}),
                w("jc", val=side),
            )
            for side in ("right", "left")
        ]

    def _head(self) -> list[Element]:
        copy_number = self.copy_number and self.copy_number.zfill(6)
        # Three lines are always set, since Word and LibreOffice differ on space at the top of a page.
        marks = [*filter(None, (copy_number, self.secrecy, self.urgency)), "", "", ""][:3]
        text = self.masthead.strip() or f"{self.issuer}文件"
        fitting = self.text_width // (10 * width(text)) - 1
        points = min(max(fitting, _MASTHEAD_POINTS * 2 // 3), _MASTHEAD_POINTS)
        narrowed = w("w", val=min(max(100 * fitting // points, 50), 100))  # a long name is condensed to one line
        masthead = paragraph(
            "Masthead",
            [run(text, w("color", val=_RED), narrowed, w("sz", val=2 * points))],
            w("spacing", before=_MASTHEAD_DROP - 3 * _LINE, line=24 * points, lineRule="exact"),
        )
        rule = w("pBdr", border("bottom", 12, _RED, gap=6))
        if self.signer:
            runs = [run(f"\u3000{self.number}\t签发人："), run(self.signer, w("rFonts", eastAsia="楷体"))]
            number = paragraph("Normal", runs, rule, _right_tab(self.text_width - _CHARACTER), _spacing(2))
        else:
            number = paragraph("Normal", self.number, rule, _spacing(2), w("jc", val="center"))
        return [*(paragraph("Marking", mark) for mark in marks), masthead, number]

    def _attachments(self) -> list[Element]:
        names = _several(self.attachments)
        if len(names) > 1:
            names = [
                f"{number}. {re.sub(r'^[0-9]{1,2}[.．、](?![0-9]) *', '', name)}"
                for number, name in enumerate(names, 1)
            ]
        left = (6 if len(names) > 1 else 5) * _CHARACTER
        return [
            paragraph(
                "Normal",
                name if index else f"附件：{name}",
                w("keepNext"),
                _spacing(0 if index else 1),
                w("ind", left=left, hanging=left - (5 if index else 2) * _CHARACTER),
            )
            for index, name in enumerate(names)
        ]

    def _signature(self) -> list[Element]:
        """The date ends four characters from the right, under the middle of the name, with room for the seal."""
        date = _in_chinese(self.date)
        span = max(width(date) + 16, width(self.issuer) + 2) * _CHARACTER // 2

        def centred() -> tuple[Element, Element]:
            return w("ind", left=max(0, self.text_width - span)), w("jc", val="center")

        lines = [paragraph("Normal", self.issuer, w("keepNext"), _spacing(2), *centred())]
        lines.append(paragraph("Normal", date, *centred()))
        if note := self.note.strip():
            lines.append(paragraph("BodyText", note if note.startswith("（") else f"（{note}）"))
        return lines

    def _imprint(self) -> list[Element]:
        """A table that floats to the foot of the last page."""
        lines = []
        if self.cc:
            hanging = w("ind", left=4 * _SMALL_CHARACTER, right=_SMALL_CHARACTER, hanging=3 * _SMALL_CHARACTER)
            lines.append(paragraph("Imprint", f"抄送：{_listed(self.cc, '。')}", w("keepNext"), hanging))
        if self.printer or self.printed:
            date = _in_chinese(self.printed or self.date)
            text = f"{self.printer or self.issuer}\t{date and date + '印发'}"
            lines.append(paragraph("Imprint", text, _right_tab(self.text_width - _SMALL_CHARACTER)))
        if not lines:
            return []
        properties = w(
            "tblPr",
            w("tblpPr", vertAnchor="margin", horzAnchor="margin", tblpXSpec="center", tblpYSpec="bottom"),
            w("tblOverlap", val="never"),
            w("tblW", w=self.text_width, type="dxa"),
            w("tblBorders", border("top", 8), border("bottom", 8), border("insideH", 6)),
            w("tblLayout", type="fixed"),
            w("tblCellMar", w("left", w=0, type="dxa"), w("right", w=0, type="dxa")),
        )
        rows = [w("tr", w("trPr", w("cantSplit")), w("tc", line)) for line in lines]
        return [w("tbl", properties, w("tblGrid", w("gridCol", w=self.text_width)), *rows), paragraph("Gap", [])]


def _spacing(blank_lines_before: int = 0) -> Element:
    return w("spacing", before=blank_lines_before * _LINE, line=_LINE, lineRule="exact")


def _right_tab(position: int) -> Element:
    return w("tabs", w("tab", val="right", pos=position))


def _several(names: str | list[str]) -> list[str]:
    return [name.strip() for name in ([names] if isinstance(names, str) else names) if name.strip()]


def _listed(names: str | list[str], ending: str) -> str:
    text = "，".join(_several(names)).rstrip(":：。")
    return text and text + ending


def _in_chinese(date: str) -> str:
    parts = re.fullmatch(r"([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?", date.strip())
    return "{}年{}月{}日".format(*map(int, parts.groups())) if parts else date
