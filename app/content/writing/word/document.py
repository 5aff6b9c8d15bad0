"""Writes a new document from Markdown."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Mm
from markdown_it.token import Token
from msgspec import ValidationError, convert

from app.content import front_matter
from app.content.writing import markdown
from app.content.writing.package import Element
from app.content.writing.text import cleaned
from app.content.writing.word.body import Body
from app.content.writing.word.layout import PAGE_MM, TWIPS_PER_MM, Layout
from app.content.writing.word.markup import W, w
from app.content.writing.word.numbering import Numbering
from app.content.writing.word.official import Official
from app.content.writing.word.plain import Plain
from domain.errors import Invalid

_MAX_PROPERTY_LENGTH = 255


def write_document(content: str) -> bytes:
    fields, source = front_matter.split(content)
    layout, tokens = _layout(fields), markdown.parse(source)
    layout.prepare(tokens)
    return _written(layout, lambda new_body: new_body().blocks(tokens))


def write_sections(sections: Sequence[str]) -> bytes:
    """For text that nobody can correct. Each section stands alone, and one that cannot be laid out is set as typed."""

    def blocks(new_body: Callable[[], Body]) -> Iterator[Element]:
        for section in sections:
            try:
                yield from list(new_body().blocks(markdown.parse(section)))
            except Invalid:
                yield from new_body().blocks([Token("code_block", "code", 0, content=section)])

    return _written(Plain(), blocks)


def _written(layout: Layout, blocks: Callable[[Callable[[], Body]], Iterator[Element]]) -> bytes:
    document = _blank(layout)
    numbering = Numbering(layout.indent, layout.list_margin)
    link_id = partial(document.part.relate_to, reltype=RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    section = document.element.body[-1]
    for block in layout.around(list(blocks(lambda: Body(layout, numbering, link_id)))) or [w("p")]:
        section.addprevious(block)
    document.part.numbering_part.element[:] = numbering.elements()
    document.save(file := BytesIO())
    return file.getvalue()


def _layout(fields: dict[str, Any]) -> Layout:
    kind = Official if fields.get("layout") == "official" else Plain
    try:
        return convert(fields, kind)
    except ValidationError as error:
        raise Invalid(
            "file.bad_front_matter",
            f"The front matter is wrong: {error}. Without a layout it takes {', '.join(Plain.__struct_fields__)}. "
            f"With `layout: official` it takes {', '.join(Official.__struct_fields__)}.",
        ) from None


def _blank(layout: Layout) -> Any:
    """python-docx's template, without its styles, its author, its preview picture and its Word 2010 settings."""
    document: Any = docx.Document()
    for links in (document.part.rels, document.part.package.rels):
        for link in list(links.values()):
            if link.reltype.endswith(("/stylesWithEffects", "/thumbnail", "/customXml")):
                del links[link.rId]
    document.styles.element[:] = layout.styles()
    version = w("compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15)
    document.settings.element[:] = [w("characterSpacingControl", val="compressPunctuation"), w("compat", version)]
    about = document.core_properties
    about.title, about.author, about.comments = cleaned(layout.title)[:_MAX_PROPERTY_LENGTH], "", ""
    about.created = about.modified = datetime.now(UTC)

    [section] = document.sections
    section.page_width, section.page_height = map(Mm, PAGE_MM)
    for side, millimetres in layout.margins_mm.items():
        section._sectPr.pgMar.set(W + side, str(round(millimetres * TWIPS_PER_MM)))
    footers = layout.footers()
    document.settings.odd_and_even_pages_header_footer = len(footers) > 1
    for footer, line in zip((section.footer, section.even_page_footer), footers, strict=False):
        footer.part.element[:] = [line]
    return document
