"""Writes CSV that is safe to open in a spreadsheet."""

import csv
import re
from io import StringIO

from app.content.writing.excel.tables import read_tables
from app.content.writing.excel.values import could_be_formula
from domain.errors import Invalid

_HARMLESS = re.compile(r"-+|-[¥￥$€£]?[0-9,]*\.?[0-9]+([eE][-+]?[0-9]+)?%?")


def write_csv(content: str) -> bytes:
    table, *others = read_tables(content)
    if others:
        raise Invalid("file.bad_table", "A .csv file holds one table. Write several to an .xlsx file.")
    rows = [*table.rows, *([note] for note in table.notes)]
    csv.writer(file := StringIO()).writerows(map(_inert, row) for row in rows)
    return file.getvalue().encode("utf-8-sig")  # without the mark, Chinese Excel reads it as GBK


def _inert(text: str) -> str:
    return f"'{text}" if could_be_formula(text) and not _HARMLESS.fullmatch(text.strip()) else text
