"""An existing workbook, edited as XML so that its charts, pictures and rules stay as they are."""

import re
from datetime import date
from typing import NamedTuple

from lxml import etree

from app.content.writing.address import Area, Place
from app.content.writing.excel.values import check_fits_cell, value_of
from app.content.writing.package import REFERENCE, SPACE, Element, Package, remove

S = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_BEFORE_CALCULATION = [f"{S}{tag}" for tag in ("sheets", "functionGroups", "externalReferences", "definedNames")]
_BUILT_IN_FORMATS = {"0": "General", "49": "@"}


class Sheet(NamedTuple):
    name: str
    hidden: bool
    part: str
    root: Element
    tables: list[Element]

    def heads_table(self, place: Place) -> bool:
        """Excel calls a file corrupt if such a cell and its table disagree on the column's name."""
        areas = (Area.of(table.get("ref", "")) for table in self.tables if table.get("headerRowCount") != "0")
        return any(area.holds(place) and place.row == area.first.row for area in areas)


class Book:
    def __init__(self, package: Package) -> None:
        self.part = package.main_part(f"{S}workbook")
        self.root = package.edit(self.part)
        parts = package.related(self.part, "worksheet")
        self.sheets = [
            Sheet(
                entry.get("name", ""),
                entry.get("state", "visible") != "visible",
                part,
                _addressed(package.edit(part)),
                list(map(package.edit, package.related(part, "table").values())),
            )
            for entry in self.root.iter(f"{S}sheet")
            if (part := parts.get(entry.get(REFERENCE, "")))
        ]
        self._formats: dict[str, str | None] = {}
        for styles in map(package.read, package.related(self.part, "styles").values()):
            codes = {one.get("numFmtId"): one.get("formatCode") for one in styles.iterfind(f"{S}numFmts/*")}
            for index, style in enumerate(styles.iterfind(f"{S}cellXfs/{S}xf")):
                number = style.get("numFmtId", "0")
                self._formats[str(index)] = codes.get(number, _BUILT_IN_FORMATS.get(number))
        from_1904 = any(one.get("date1904") in ("1", "true") for one in self.root.iter(f"{S}workbookPr"))
        self._epoch = date(1904, 1, 1) if from_1904 else date(1899, 12, 30)

    def number_for(self, cell: Element, text: str) -> str | None:
        """The text as a number, if it is one and the cell's own format would show it as meant."""
        value, shape = value_of(text), self._formats.get(cell.get("s", "0"), "General")
        if value is None or shape == "@":
            return None
        if isinstance(value.content, date):
            return str((value.content - self._epoch).days) if shape != "General" else None
        return f"{value.content:f}" if shape != "General" or "%" not in value.format else None

    def put(self, cell: Element, text: str) -> None:
        del cell[:]
        for attribute in ("t", "vm"):
            cell.attrib.pop(attribute, "")
        if number := self.number_for(cell, text):
            etree.SubElement(cell, f"{S}v").text = number
        elif text:
            check_fits_cell(text)
            cell.set("t", "inlineStr")
            set_text(etree.SubElement(etree.SubElement(cell, f"{S}is"), f"{S}t"), text)

    def forget_results(self) -> None:
        """Excel heeds the flag. LibreOffice calculates only those formulas that have no stored result."""
        for sheet in self.sheets:
            for result in sheet.root.findall(f"{S}sheetData/{S}row/{S}c[{S}f]/{S}v"):
                remove(result)
        calculation = self.root.find(f"{S}calcPr")
        if calculation is None:
            calculation = etree.Element(f"{S}calcPr")
            list(self.root.iterchildren(*_BEFORE_CALCULATION))[-1].addnext(calculation)
        calculation.set("fullCalcOnLoad", "1")


def get_text(node: Element) -> str:
    """A workbook may write any character as `_x000A_`."""
    return re.sub("_x(000[9AD]|005F)_", lambda code: chr(int(code[1], 16)), node.text or "")


def set_text(node: Element, text: str) -> None:
    node.text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)
    node.set(SPACE, "preserve")


def _addressed(sheet: Element) -> Element:
    """A row or a cell may leave out its address, and is then the one after the last."""
    number = 0
    for row in sheet.iterfind(f"{S}sheetData/{S}row"):
        number, last = int(row.get("r", number + 1)), None
        row.set("r", str(number))
        for cell in row.iterchildren(f"{S}c"):
            if "r" not in cell.attrib:
                cell.set("r", str(Place(number - 1, Place.of(last).column + 1 if last else 0)))
            last = cell.get("r")
    return sheet
