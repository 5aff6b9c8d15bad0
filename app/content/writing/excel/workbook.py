"""Writes a new workbook, with a sheet for each table."""

import re
from functools import cache
from io import BytesIO
from itertools import count, zip_longest
from typing import Any

from xlsxwriter import Workbook

from app.content.writing.address import MAX_COLUMNS
from app.content.writing.excel.tables import Table, read_tables
from app.content.writing.excel.values import check_fits_cell, could_be_formula, holds_codes, value_of
from app.content.writing.text import width
from domain.errors import Invalid

MAX_CELLS = 1_000_000
MAX_SHEETS = 200

_NAME_LENGTH = 31
_NARROWEST, _WIDEST = 8, 60
_A4 = 9
_CELL = {"border": 1, "border_color": "#BFBFBF", "valign": "vcenter"}
_HEADER = _CELL | {"bold": True, "bg_color": "#E8EDF3", "align": "center", "text_wrap": True}


def write_workbook(content: str) -> bytes:
    tables = read_tables(content)
    _check_size(tables)
    options = {"in_memory": True, "default_format_properties": {"font_name": "等线", "font_size": 11}}
    with Workbook(file := BytesIO(), options) as workbook:
        styles = cache(lambda **properties: workbook.add_format(properties))
        taken = {"history"}  # Excel keeps this name for itself
        for number, table in enumerate(tables, 1):
            name = _sheet_name(table.name, taken, f"Sheet{number}")
            taken.add(name.lower())
            _write_sheet(workbook.add_worksheet(name), table, styles)
    return file.getvalue()


def _check_size(tables: list[Table]) -> None:
    columns = [max(map(len, table.rows)) for table in tables]
    cells = sum(len(table.rows) * across + len(table.notes) for table, across in zip(tables, columns, strict=True))
    if len(tables) > MAX_SHEETS or max(columns) > MAX_COLUMNS or cells > MAX_CELLS:
        raise Invalid(
            "file.too_long",
            f"A workbook takes at most {MAX_SHEETS} sheets, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Split it.",
        )


def _sheet_name(heading: str, taken: set[str], default: str) -> str:
    wanted = " ".join(re.sub(r"[\[\]:*?/\\]", " ", heading).split())
    suffixes = (f" ({number})" if number > 1 else "" for number in count(1))
    names = ((_cut(wanted, _NAME_LENGTH - len(suffix)).strip("' ") or default) + suffix for suffix in suffixes)
    return next(name for name in names if name.lower() not in taken)


def _cut(text: str, units: int) -> str:
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")


def _write_sheet(sheet: Any, table: Table, styles: Any) -> None:
    columns = list(zip_longest(*table.rows, fillvalue=""))
    for across, column in enumerate(columns):
        sheet.set_column(across, across, min(max(_NARROWEST, max(map(width, column)) + 4), _WIDEST))
        _write_text(sheet, 0, across, column[0], styles(**_HEADER))
        codes = holds_codes(column)
        for down, text in enumerate(column[1:], 1):
            if not codes and (value := value_of(text)):
                sheet.write(down, across, value.content, styles(**_CELL, num_format=value.format))
            else:
                # The prefix keeps it text when someone edits the cell.
                guarded = could_be_formula(text) or text[:1].isdigit()
                _write_text(sheet, down, across, text, styles(**_CELL, text_wrap=True, quote_prefix=guarded))
    for down, note in enumerate(table.notes, len(table.rows) + 1):
        _write_text(sheet, down, 0, note, styles(quote_prefix=could_be_formula(note)))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table.rows) - 1, len(columns) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.repeat_rows(0)
    sheet.set_paper(_A4)
    sheet.fit_to_pages(1, 0)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    check_fits_cell(text)
    if not text:
        sheet.write_blank(row, column, None, style)
    elif text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would store such a string as raw XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
