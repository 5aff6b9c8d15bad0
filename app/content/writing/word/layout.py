"""What sets one kind of document apart from another."""

from typing import ClassVar

from markdown_it.token import Token
from msgspec import Struct

from app.content.writing.package import Element

TWIPS_PER_MM = 1440 / 25.4
PAGE_MM = (210, 297)


class Layout(Struct, tag_field="layout", forbid_unknown_fields=True, kw_only=True):
    """Its fields are those of the front matter."""

    margins_mm: ClassVar[dict[str, float]]
    indent: ClassVar[int]
    """Of each level of a list, in twips."""
    list_margin: ClassVar[int] = 0
    lines_are_paragraphs: ClassVar[bool] = False

    title: str = ""

    @property
    def text_width(self) -> int:
        return round((PAGE_MM[0] - self.margins_mm["left"] - self.margins_mm["right"]) * TWIPS_PER_MM)

    def prepare(self, tokens: list[Token]) -> None:
        """Adjusts the parsed Markdown before it is written."""

    def styles(self) -> list[Element]:
        raise NotImplementedError

    def around(self, body: list[Element]) -> list[Element]:
        """The body, with what comes before and after it."""
        raise NotImplementedError

    def footers(self) -> list[Element]:
        """A paragraph for all pages, or one for odd pages and one for even."""
        raise NotImplementedError
