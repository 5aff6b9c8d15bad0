"""PowerPoint presentations, slide by slide."""

from collections.abc import Iterator

from app.content.reading import graphics, tables
from app.content.reading.numerals import numeral
from app.content.reading.package import Element, Package, attribute

_FURNITURE = {"sldNum", "dt", "sldImg"}
_NUMBER_FORMATS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1": "chineseCounting",
}


def read(data: bytes) -> str:
    package = Package(data)
    main = package.main_part()
    relations = package.relations(main)
    parts = [relations[attribute(entry, "id")].target for entry in package.xml(main).iterfind("sldIdLst/sldId")]
    return "\n\n".join(
        "\n".join([f"[Slide {number}]", *filter(None, _slide(package, part))]) for number, part in enumerate(parts, 1)
    )


def _slide(package: Package, part: str) -> Iterator[str]:
    slide, relations = package.xml(part), package.relations(part)
    if slide.get("show") in ("0", "false"):
        yield "(hidden)"
    for shape in sorted(slide.iter("sp", "tbl", "pic", "chart", "relIds"), key=lambda shape: not _is_title(shape)):
        match shape.tag:
            case "sp" if _is_title(shape):
                yield (title := " ".join(_text(shape).split())) and f"# {title}"
            case "sp":
                yield _text(shape)
            case "tbl":
                yield _table(shape)
            case "pic":
                yield graphics.picture(shape)
            case _:
                yield graphics.linked(package, relations, shape)
    for notes in package.related(part, "notesSlide"):
        if text := "\n".join(filter(None, map(_text, package.xml(notes).iter("sp")))):
            yield f"[Notes] {text}"
    for comments in package.related(part, "comments"):
        for comment in package.xml(comments).iter("cm"):
            yield f"[Comment] {comment.findtext('text') or _text(comment)}"


def _role(shape: Element) -> str:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "")


def _is_title(shape: Element) -> bool:
    return _role(shape) in ("title", "ctrTitle")


def _table(table: Element) -> str:
    rows: list[list[str]] = []
    for row in table.findall("tr"):
        cells = enumerate(row.findall("tc"))
        rows.append(
            [rows[-1][at] if rows and cell.get("vMerge") in ("1", "true") else _text(cell) for at, cell in cells]
        )
    return tables.table(rows)


def _text(shape: Element) -> str:
    if _role(shape) in _FURNITURE:
        return ""
    lines = []
    counts: dict[int, int] = {}
    for paragraph in shape.iter("p"):
        text = "".join("\n" if piece.tag == "br" else piece.text or "" for piece in paragraph.iter("t", "br")).strip()
        if text:
            properties = paragraph.find("pPr")
            depth = 0 if properties is None else int(properties.get("lvl", "0"))
            counts = {at: count for at, count in counts.items() if at <= depth}
            lines.append("  " * depth + _label(paragraph, depth, counts) + text)
    return "\n".join(lines)


def _label(paragraph: Element, depth: int, counts: dict[int, int]) -> str:
    if (numbering := paragraph.find("pPr/buAutoNum")) is None:
        counts.pop(depth, None)
        return "" if paragraph.find("pPr/buChar") is None else "- "
    counts[depth] = counts[depth] + 1 if depth in counts else int(numbering.get("startAt", "1"))
    scheme = numbering.get("type", "")
    format = next((format for prefix, format in _NUMBER_FORMATS.items() if scheme.startswith(prefix)), "decimal")
    pattern = "({}) " if scheme.endswith("ParenBoth") else "{}) " if scheme.endswith("ParenR") else "{}. "
    return pattern.format(numeral(counts[depth], format))
