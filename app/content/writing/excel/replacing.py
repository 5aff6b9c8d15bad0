"""Replaces text in an existing workbook: in cells, text boxes, and the headers and footers of pages."""

import re
from collections import Counter

from app.content.writing.address import Place
from app.content.writing.excel.book import Book, S, Sheet, get_text, set_text
from app.content.writing.excel.values import check_fits_cell
from app.content.writing.package import FALLBACK, Element, Package
from app.content.writing.replacer import Replacer
from domain.errors import Invalid

_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_MARGIN_CODE = re.compile(r'(&(?:"[^"]*"|K\w{6}|[0-9]+|.))')
_FORMULAS = [f"{S}{tag}" for tag in ("f", "calculatedColumnFormula", "totalsRowFormula", "definedName")]


def replace(package: Package, replacer: Replacer) -> None:
    book = Book(package)
    parts = package.related(book.part, "sharedStrings").values()
    shared = {str(index): one for part in parts for index, one in enumerate(package.edit(part).iter(f"{S}si"))}
    uses: Counter[Element] = Counter()
    for sheet in book.sheets:
        for cell in list(sheet.root.iter(f"{S}c")):
            string = shared.get(cell.findtext(f"{S}v", "")) if cell.get("t") == "s" else cell.find(f"{S}is")
            if string is not None and not _became_number(book, sheet, cell, string, replacer):
                uses[string] += 1
        _replace_in_margins(sheet, replacer)
        for part in package.related(sheet.part, "drawing").values():
            _replace_in_shapes(package.edit(part), replacer)
    for string, count in uses.items():
        _replace_in_string(string, replacer, count)
    _rename_columns(book, replacer)
    book.forget_results()


def _nodes(string: Element) -> list[Element]:
    """Without its phonetic guide."""
    return string.findall(f"{S}t") + string.findall(f"{S}r/{S}t")


def _became_number(book: Book, sheet: Sheet, cell: Element, string: Element, replacer: Replacer) -> bool:
    """A cell that is all placeholder takes a number as a number, so that sums count it."""
    old = "".join(map(get_text, _nodes(string)))
    new = replacer.replacements.get(old)
    if not new or not book.number_for(cell, new) or sheet.heads_table(Place.of(cell.attrib["r"])):
        return False
    replacer.counts[old] += 1
    book.put(cell, new)
    return True


def _replace_in_string(string: Element, replacer: Replacer, uses: int) -> None:
    nodes = _nodes(string)
    before = list(map(get_text, nodes))
    after = replacer.apply(before, uses)
    check_fits_cell("".join(after))
    for node, old, new in zip(nodes, before, after, strict=True):
        if new != old:
            set_text(node, new)


def _replace_in_shapes(drawing: Element, replacer: Replacer) -> None:
    for paragraph in drawing.iter(f"{_A}p"):
        nodes, is_copy = list(paragraph.iter(f"{_A}t")), next(paragraph.iterancestors(FALLBACK), None) is not None
        after = replacer.apply([node.text or "" for node in nodes], weight=0 if is_copy else 1)
        for node, new in zip(nodes, after, strict=True):
            node.text = new


def _replace_in_margins(sheet: Sheet, replacer: Replacer) -> None:
    for margin in sheet.root.iterfind(f"{S}headerFooter/*"):
        pieces = _MARGIN_CODE.split(margin.text or "")
        pieces[::2] = [replacer.apply([text])[0].replace("&", "&&") for text in pieces[::2]]
        margin.text = "".join(pieces)


def _rename_columns(book: Book, replacer: Replacer) -> None:
    """A table repeats the text of its header cells, and formulas refer to its columns by that text."""
    tables, renamed = [table for sheet in book.sheets for table in sheet.tables], {}
    for table in tables:
        columns = list(table.iter(f"{S}tableColumn"))
        for column in columns:
            old = column.get("name", "")
            if (new := replacer.apply([old], weight=0)[0]) != old:
                column.set("name", new)
                renamed[_in_formula(old)] = _in_formula(new)
            if label := column.get("totalsRowLabel"):
                column.set("totalsRowLabel", replacer.apply([label], weight=0)[0])
        if len({column.get("name", "").casefold() for column in columns} - {""}) < len(columns):
            raise Invalid("file.bad_edit", "This would leave a table with a column name that is empty or used twice.")
    if renamed:
        references = Replacer(renamed)
        for root in (book.root, *tables, *(sheet.root for sheet in book.sheets)):
            for formula in root.iter(*_FORMULAS):
                formula.text = references.apply([formula.text or ""])[0]


def _in_formula(column: str) -> str:
    return "[" + re.sub(r"[\[\]#']", r"'\g<0>", column) + "]"
