"""The names of cells, and their values as text."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from operator import attrgetter
from typing import Any

import msgspec
from python_calamine import CellError

from app.content.reading import tables

PERCENT = "%"

Place = tuple[int, int]  # row and column, from 0


def column_name(column: int) -> str:
    higher, letter = divmod(column, 26)
    return (column_name(higher - 1) if higher else "") + chr(ord("A") + letter)


def name(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"


def merged_line(areas: Collection[tuple[Place, Place]]) -> Iterator[str]:
    if areas:
        yield "Merged: " + ", ".join(f"{name(*first)}:{name(*last)}" for first, last in areas)


@cache
def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def texts(values: Sequence[Any], formats: Mapping[int, str], top: int) -> list[str]:
    """Part of a column, from row `top` down. `formats` holds, by row, PERCENT or a run of zeros."""
    plain = _plain_texts(values)
    if formats:
        for at, value in enumerate(values):
            if type(value) in (float, int) and (format := formats.get(top + at)):
                plain[at] = f"{value * 100:.15g}%" if format == PERCENT else plain[at].zfill(len(format))
    return plain


def _plain_texts(values: Sequence[Any]) -> list[str]:
    """Does what `_text` does for each value, with as little Python code for each as it can."""
    types = set(map(type, values))
    if len(types) > 1:
        texts = {kind: iter(_plain_texts([value for value in values if type(value) is kind])) for kind in types}
        return list(map(next, map(texts.__getitem__, map(type, values))))
    if types == {str}:
        stripped = list(map(str.strip, values))
        if tables.cell(joined := "".join(stripped)) == joined:
            return stripped
    if types == {date}:
        return list(map(date.isoformat, values))
    if types == {datetime} and not any(map(attrgetter("microsecond"), values)):
        return list(map(str, values))
    if types == {float}:
        # The JSON encoder spells numbers several times faster, and alike unless one needs rounding or an exponent.
        spelled = msgspec.json.encode(values).decode()[1:-1]
        numbers = f"{spelled},".replace(".0,", ",").split(",")[:-1]
        if "e" not in spelled and "0.0000" not in spelled and max(map(len, numbers)) <= 16:
            return numbers
        if max(values) < 1e15:
            return list(map("%.15g".__mod__, values))
    return list(map(_text, values))


def _text(value: object) -> str:
    match value:
        case str():
            return value and tables.cell(value)
        case float():
            # Excel shows 15 digits, which hides the noise of binary fractions. A longer whole number is an id.
            return str(int(value)) if 1e15 <= value < 1e21 else f"{value:.15g}"
        case bool():
            return "TRUE" if value else "FALSE"
        case datetime():
            return (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return value.value
    return str(value)
