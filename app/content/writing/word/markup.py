"""Builds WordprocessingML. Word insists on the schema's order of properties, so callers keep to it."""

import re

from lxml import etree

from app.content.writing.package import SPACE, Element
from app.content.writing.text import cleaned

_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
W = f"{{{_NAMESPACE}}}"


def w(tag: str, *children: Element, **attributes: str | int) -> Element:
    element = etree.Element(W + tag, {W + name: str(value) for name, value in attributes.items()}, {"w": _NAMESPACE})
    element.extend(children)
    return element


def text_nodes(text: str) -> list[Element]:
    nodes = []
    for piece in filter(None, re.split(r"([\n\t])", cleaned(text))):
        nodes.append(node := w({"\n": "br", "\t": "tab"}.get(piece, "t")))
        if node.tag == f"{W}t":
            node.text = piece
            node.set(SPACE, "preserve")
    return nodes


def run(text: str, *properties: Element) -> Element:
    return w("r", *([w("rPr", *properties)] if properties else []), *text_nodes(text))


def paragraph(style: str, content: list[Element] | str, *properties: Element) -> Element:
    runs = [run(content)] if isinstance(content, str) else content
    return w("p", w("pPr", w("pStyle", val=style), *properties), *runs)


def border(side: str, eighths_of_point: int, colour: str = "000000", gap: int = 0) -> Element:
    return w(side, val="single", sz=eighths_of_point, space=gap, color=colour)


def shading(colour: str) -> Element:
    return w("shd", val="clear", color="auto", fill=colour)


def page_number() -> Element:
    return w("fldSimple", run("1"), instr="PAGE")
