"""Sets the cells of an existing workbook by address."""

from bisect import bisect_left
from collections.abc import Callable

from lxml import etree

from app.content.writing.address import Area, Place, bad_cell, merged_into, split_address
from app.content.writing.excel.book import Book, S, Sheet
from app.content.writing.package import Element, Package, damaged, remove


def fill(package: Package, cells: dict[str, str]) -> None:
    book = Book(package)
    grids: dict[str, _Grid] = {}
    for address, text in cells.items():
        name, place = split_address(address)
        sheet = _named(book, name)
        if sheet.part not in grids:
            grids[sheet.part] = _Grid(sheet)
        book.put(grids[sheet.part].input_cell(address, place), text)
    book.forget_results()


def _named(book: Book, name: str) -> Sheet:
    for sheet in book.sheets:
        if sheet.name.strip().casefold() == name.strip().casefold() if name else not sheet.hidden:
            return sheet
    raise bad_cell(f"There is no sheet “{name}”. The sheets are: {', '.join(sheet.name for sheet in book.sheets)}.")


class _Grid:
    def __init__(self, sheet: Sheet) -> None:
        rows = sheet.root.find(f"{S}sheetData")
        if rows is None:
            raise damaged()
        self._sheet, self._data, self._rows = sheet, rows, rows.findall(f"{S}row")
        self._columns = sheet.root.findall(f"{S}cols/{S}col")
        self._merged = [Area.of(one.get("ref", "")) for one in sheet.root.iter(f"{S}mergeCell")]
        self._arrays = [Area.of(one.get("ref", "")) for one in rows.iter(f"{S}f") if one.get("t") == "array"]
        for extent in sheet.root.findall(f"{S}dimension"):  # it is optional, and may stop being true
            remove(extent)

    def input_cell(self, address: str, place: Place) -> Element:
        for area in self._merged:
            if area.holds(place) and place != area.first:
                raise merged_into(address, area.first)
        if self._sheet.heads_table(place):
            raise bad_cell(f"{address} names a column of a table. Change it by replacing its text.")
        cell = self._cell(place)
        if cell.find(f"{S}f") is not None or any(area.holds(place) for area in self._arrays):
            raise bad_cell(f"{address} holds a formula. Leave it out: it is calculated when the file is opened.")
        return cell

    def _cell(self, place: Place) -> Element:
        row = _kept_in_order(self._data, self._rows, etree.Element(f"{S}row", r=str(place.row + 1)), int)
        row.attrib.pop("spans", "")
        new = etree.Element(f"{S}c", r=str(place), s=self._inherited_style(row, place.column + 1))
        return _kept_in_order(row, row.findall(f"{S}c"), new, Place.of)

    def _inherited_style(self, row: Element, number: int) -> str:
        if row.get("customFormat") in ("1", "true"):
            return row.get("s", "0")
        spanning = (one for one in self._columns if int(one.get("min", 0)) <= number <= int(one.get("max", 0)))
        return next((column.get("style", "0") for column in spanning), "0")


def _kept_in_order(
    parent: Element, siblings: list[Element], new: Element, rank: Callable[[str], int | Place]
) -> Element:
    """The child that has the address of `new`, which is added if there is none."""
    index = bisect_left(siblings, rank(new.attrib["r"]), key=lambda one: rank(one.attrib["r"]))
    if index < len(siblings) and siblings[index].get("r") == new.get("r"):
        return siblings[index]
    parent.insert(index, new)
    siblings.insert(index, new)
    return new
