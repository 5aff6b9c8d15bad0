"""The everyday layout."""

from app.content.writing.package import Element
from app.content.writing.word.layout import Layout
from app.content.writing.word.markup import border, page_number, paragraph, w
from app.content.writing.word.styles import common, font, heading, style

_HEADING_POINTS = (18, 15, 13, 12, 11, 11)


class Plain(Layout, tag="plain"):
    margins_mm = {"top": 25.4, "right": 25.4, "bottom": 25.4, "left": 25.4, "header": 15, "footer": 15}
    indent = 420

    subtitle: str = ""
    author: str = ""
    date: str = ""

    def styles(self) -> list[Element]:
        bar = w("pBdr", border("left", 18, "BFBFBF", gap=8))
        return [
            *common(font("宋体", 11), w("spacing", line=300, lineRule="auto")),
            style("Title", font("黑体", 22, "Arial", bold=True), w("spacing", after=240), w("jc", val="center")),
            style("Subtitle", font("楷体", 13), w("spacing", after=120), w("jc", val="center")),
            *(
                heading(level, font("黑体", points, "Arial", bold=True), w("spacing", before=240, after=120))
                for level, points in enumerate(_HEADING_POINTS, 1)
            ),
            style("Body Text", None, w("spacing", after=120)),
            style("List Paragraph", None, w("spacing", after=60)),
            style("Quote", font("楷体", 11), bar, w("spacing", after=120)),
            style("Table Text", font("宋体", 10), w("spacing", line=240, lineRule="auto")),
            style("footer", font("宋体", 9), w("jc", val="center")),
        ]

    def around(self, body: list[Element]) -> list[Element]:
        lines = [("Title", self.title), *(("Subtitle", text) for text in (self.subtitle, self.author, self.date))]
        return [*(paragraph(name, text) for name, text in lines if text), *body]

    def footers(self) -> list[Element]:
        return [paragraph("Footer", [page_number()])]
