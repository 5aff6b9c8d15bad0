"""Reads a CSV file or a workbook's first sheet as rows of text. It runs in a worker process."""

import csv
import io
from collections.abc import Iterable
from itertools import islice

from python_calamine import CalamineError, CalamineWorkbook

from app.content.reading.text import encoding_of
from domain.errors import Invalid, TooLarge

_MAX_ROWS = 10_000


def read_rows(data: bytes) -> list[list[str]]:
    try:
        rows = [list(map(_text, row)) for row in islice(_cells(data), _MAX_ROWS + 2)]
    except (CalamineError, csv.Error, UnicodeDecodeError):
        raise Invalid("import.unreadable", "The file cannot be read as CSV or xlsx.") from None
    if len(rows) > _MAX_ROWS + 1:
        raise TooLarge("import.too_large", f"A file may have at most {_MAX_ROWS:,} rows under its header.")
    return rows


def _cells(data: bytes) -> Iterable[Iterable[object]]:
    if data.startswith(b"PK\x03\x04"):
        return CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0).to_python(skip_empty_area=False)
    return csv.reader(io.StringIO(data.decode(encoding_of(data) or "utf-8"), newline=""))


def _text(cell: object) -> str:
    """A workbook holds a staff number as a float."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
