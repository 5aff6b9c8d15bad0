"""Reads a CSV file or a workbook's first sheet as rows of text.

That happens in a process of its own, since a small workbook with one distant cell can ask for any amount of memory.
"""

import asyncio
import contextlib
import csv
import io
import resource
import sys
from itertools import islice
from typing import Any

from msgspec import json

from domain.errors import Invalid, TooLarge

MAX_ROWS = 10_000
_MAX_COLUMNS = 50
_MAX_MEMORY_BYTES = 1 << 30
_TIMEOUT_S = 30


async def read_rows(data: bytes) -> list[list[str]]:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
    )
    try:
        with contextlib.suppress(TimeoutError):
            output, _ = await asyncio.wait_for(process.communicate(data), _TIMEOUT_S)
        if process.returncode != 0:
            raise Invalid("import.unreadable", "The file cannot be read as CSV or xlsx.")
    finally:
        if process.returncode is None:
            process.kill()
    rows = json.decode(output, type=list[list[str]])
    if len(rows) > MAX_ROWS + 1:
        raise TooLarge("import.too_large", f"A file may have at most {MAX_ROWS:,} rows under its header.")
    return rows


def _parse(data: bytes) -> list[list[str]]:
    import chardet
    from python_calamine import CalamineWorkbook

    rows: Any
    if data.startswith(b"PK\x03\x04"):
        sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0)
        rows = sheet.to_python(skip_empty_area=False)
    else:
        rows = csv.reader(io.StringIO(data.decode(chardet.detect(data)["encoding"] or "utf-8"), newline=""))
    return [list(map(_text, islice(row, _MAX_COLUMNS))) for row in islice(rows, MAX_ROWS + 2)]


def _text(cell: object) -> str:
    """A workbook holds a staff number as a float."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


if __name__ == "__main__":
    with contextlib.suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    sys.stdout.buffer.write(json.encode(_parse(sys.stdin.buffer.read())))
