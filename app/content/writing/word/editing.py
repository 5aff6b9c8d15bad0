"""Edits an existing document as XML, touching only its text."""

import re
from collections.abc import Iterator
from copy import deepcopy

from app.content.writing.address import Place, bad_cell, merged_into, split_address
from app.content.writing.package import FALLBACK, Element, Package, remove
from app.content.writing.replacer import Replacer
from app.content.writing.word.markup import W, text_nodes, w

_CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_REVISIONS = [f"{W}{tag}" for tag in ("ins", "del", "moveFrom", "moveTo", "rPrChange")]


def replace(package: Package, replacer: Replacer) -> None:
    main = package.main_part(f"{W}document")
    for part in {main, *package.related(main, "header", "footer", "footnotes", "endnotes").values()}:
        for paragraph in list(package.edit(part).iter(f"{W}p")):
            nodes = list(_text_nodes(paragraph))
            before = [_CHARACTERS.get(str(node.tag), node.text or "") for node in nodes]
            # A text box is stored twice, the second time for older programs.
            after = replacer.apply(before, weight=0 if _inside(paragraph, FALLBACK) is not None else 1)
            for node, old, new in zip(nodes, before, after, strict=True):
                if new != old:
                    _rewrite(node, new)


def fill(package: Package, cells: dict[str, str]) -> None:
    root = package.edit(package.main_part(f"{W}document"))
    tables = [table for table in root.iter(f"{W}tbl") if _inside(table, f"{W}tbl", FALLBACK) is None]
    for address, text in cells.items():
        name, place = split_address(address)
        numbered = re.fullmatch(r"table *([0-9]{1,6})", name.strip(), re.IGNORECASE)
        number = int(numbered[1]) if numbered else int(not name and len(tables) == 1)
        if not 1 <= number <= len(tables):
            raise bad_cell(f"“{address}” names no table. Write `Table 1!B3`; the document has {len(tables)}.")
        cell = _cell_at(tables[number - 1], place, address)
        if cell.find(f".//{W}tbl") is not None:
            raise bad_cell(f"{address} holds another table. Change it by replacing its text.")
        _put(cell, text)


def _inside(element: Element, *tags: str) -> Element | None:
    return next(element.iterancestors(*tags), None)


def _own(parent: Element, tag: str) -> list[Element]:
    """Its children, also those that a content control wraps, but not those of a table or text box within."""
    return [element for element in parent.iter(tag) if _inside(element, str(parent.tag)) is parent]


def _text_nodes(paragraph: Element) -> Iterator[Element]:
    """What a reader sees once tracked changes are accepted."""
    for run in _own(paragraph, f"{W}r"):
        if _inside(run, f"{W}del", f"{W}moveFrom") is None:
            nodes = run.iterchildren(f"{W}t", *_CHARACTERS)
            yield from (node for node in nodes if node.get(f"{W}type") not in ("page", "column"))


def _rewrite(node: Element, text: str) -> None:
    # Word would put back a content control's bound value, or go on treating its text as a prompt.
    if (control := _inside(node, f"{W}sdt")) is not None:
        for tag in ("dataBinding", "showingPlcHdr"):
            for setting in control.findall(f"{W}sdtPr/{W}{tag}"):
                remove(setting)
    for new in text_nodes(text):
        node.addprevious(new)
    remove(node)


def _cell_at(table: Element, place: Place, address: str) -> Element:
    """Columns are those of the table's grid, so a merged cell takes up several letters."""
    rows = [row for row in _own(table, f"{W}tr") if row.find(f"{W}trPr/{W}del") is None]
    if place.row >= len(rows):
        raise bad_cell(f"There is no {address}: the table has {len(rows)} rows.")
    for row in range(place.row, -1, -1):
        column, cell = _spanning(rows[row], place.column, address)
        merge = cell.find(f"{W}tcPr/{W}vMerge")
        if merge is None or merge.get(f"{W}val") == "restart":
            break
    if (first := Place(row, column)) != place:
        raise merged_into(address, first)
    return cell


def _spanning(row: Element, column: int, address: str) -> tuple[int, Element]:
    """The cell that covers a column, and the column where it begins."""
    start = _number(row, f"{W}trPr/{W}gridBefore", 0)
    for cell in _own(row, f"{W}tc"):
        end = start + _number(cell, f"{W}tcPr/{W}gridSpan", 1)
        if start <= column < end:
            return start, cell
        start = end
    raise bad_cell(f"There is no {address}: that row has {start} columns.")


def _number(element: Element, path: str, default: int) -> int:
    return next((int(found.get(f"{W}val", default)) for found in element.iterfind(path)), default)


def _put(cell: Element, text: str) -> None:
    paragraphs = [one for one in cell.iter(f"{W}p") if _inside(one, f"{W}txbxContent", f"{W}tc") is cell]
    nodes = [node for paragraph in paragraphs for node in _text_nodes(paragraph)]
    for node in nodes:
        _rewrite(node, text if node is nodes[0] else "")
    if not nodes:
        if not paragraphs:
            cell.append(w("p"))
        first = paragraphs[0] if paragraphs else cell[-1]
        # An empty cell keeps its font on an empty run, or on the mark of its paragraph.
        looks = [deepcopy(one) for path in (f"{W}r/{W}rPr", f"{W}pPr/{W}rPr") for one in first.iterfind(path)][:1]
        for revision in [one for look in looks for one in look.iterchildren(*_REVISIONS)]:
            remove(revision)
        first.append(w("r", *looks, *text_nodes(text)))
