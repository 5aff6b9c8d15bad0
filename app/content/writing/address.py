"""Cell addresses, such as `B3` and `'Sheet 1'!B3`."""

import re
from typing import NamedTuple

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from domain.errors import Invalid

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384


class Place(NamedTuple):
    """Both count from 0."""

    row: int
    column: int

    @classmethod
    def of(cls, cell: str) -> "Place":
        if re.fullmatch(r"\$?[A-Z]{1,3}\$?[1-9][0-9]{0,6}", cell):
            place = cls(*xl_cell_to_rowcol(cell))
            if place.row < MAX_ROWS and place.column < MAX_COLUMNS:
                return place
        raise bad_cell(f"“{cell[:40]}” is not the address of one cell, such as B3.")

    def __str__(self) -> str:
        return str(xl_rowcol_to_cell(self.row, self.column))


class Area(NamedTuple):
    first: Place
    last: Place

    @classmethod
    def of(cls, cells: str) -> "Area":
        first, _, last = cells.partition(":")
        return cls(Place.of(first), Place.of(last or first))

    def holds(self, place: Place) -> bool:
        return self.first.row <= place.row <= self.last.row and self.first.column <= place.column <= self.last.column


def split_address(address: str) -> tuple[str, Place]:
    """The name of the sheet or table, which may be empty, and the place in it."""
    name, _, cell = address.rpartition("!")
    if name.startswith("'") and name.endswith("'"):
        name = name[1:-1].replace("''", "'")
    return name, Place.of(cell.strip().upper())


def bad_cell(message: str) -> Invalid:
    return Invalid("file.bad_cell", message)


def merged_into(address: str, first: Place) -> Invalid:
    return bad_cell(f"{address} is part of the merged cell that begins at {first}. Fill {first}, or another cell.")
