"""Workbooks: each sheet as a table under its own row numbers and column letters, so that a cell can be named."""

import io
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from app.content.reading import cells, refusals, tables
from app.content.reading.limits import check_characters
from app.content.reading.sheet_layout import SheetLayout, XlsxLayouts
from domain.errors import TooLarge

_BATCH_ROWS = 1000


def read(data: bytes, layouts: XlsxLayouts | None = None) -> str:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise refusals.encrypted() from None
    parts, size = [], 0
    for part in _parts(workbook, layouts):
        parts.append(part)
        check_characters(size := size + len(part))
    return "\n".join(parts[:-1])


def read_xlsx(data: bytes) -> str:
    return read(data, XlsxLayouts(data))


def _parts(workbook: CalamineWorkbook, layouts: XlsxLayouts | None) -> Iterator[str]:
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        yield f"[Sheet {about.name}]"
        if about.visible != SheetVisibleEnum.Visible:
            yield "(hidden)"
        sheet, layout = _load(workbook, about.name, layouts)
        yield from _table(sheet, layout)
        yield from cells.merged_line(layout.merged)
        yield from (f"[Comment on {cell}] {text}" for cell, text in layout.comments)
        yield ""


def _load(workbook: CalamineWorkbook, name: str, layouts: XlsxLayouts | None) -> tuple[CalamineSheet, SheetLayout]:
    with ThreadPoolExecutor(1) as beside:  # calamine releases the GIL, so another core can find the layout meanwhile
        layout = beside.submit(layouts.of, name) if layouts else None
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=layouts is None)
        except CalamineError as error:
            if "Cell limit exceeded" not in str(error):
                raise
            raise TooLarge(
                "file.too_complex", "A sheet spans too many cells. Delete stray cells far from its data, or split it."
            ) from None
        return sheet, layout.result() if layout else SheetLayout(sheet.merged_cell_ranges)


def _table(sheet: CalamineSheet, layout: SheetLayout) -> Iterator[str]:
    if sheet.start is None or sheet.end is None:
        return
    columns = range(sheet.start[1], sheet.end[1] + 1)
    yield tables.row(["", *map(cells.column_name, columns)])
    yield tables.rule(len(columns) + 1)
    rows, top = _rows(sheet, layout, columns), 0
    # Column by column, since a column of one type can be turned into text with no Python code for each cell.
    while batch := list(islice(rows, _BATCH_ROWS)):
        texts = [
            cells.texts(values, layout.formats.get(column, {}), top)
            for column, values in zip(columns, zip(*batch, strict=True), strict=True)
        ]
        numbered = enumerate(zip(*texts, strict=True), top + 1)
        if lines := [f"| {number} | {' | '.join(row)} |" for number, row in numbered if any(row)]:
            yield "\n".join(lines)
        top += len(batch)


def _rows(sheet: CalamineSheet, layout: SheetLayout, columns: range) -> Iterator[list[Any]]:
    """From the sheet's first row. A merged cell's value is repeated down its rows, so that each row stands alone."""
    repeated = defaultdict(list)
    for (top, left), (bottom, _) in layout.merged:
        if left in columns:
            for number in range(top + 1, bottom + 1):
                repeated[number].append(left - columns.start)
    above: list[Any] = []
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        for at in repeated.get(number, ()):
            if row[at] == "":
                row[at] = above[at]
        yield (above := row)
