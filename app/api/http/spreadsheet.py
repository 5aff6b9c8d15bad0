"""Streams rows as a CSV file that Excel opens in any language, and in which no cell is a formula."""

import asyncio
import codecs
import csv
import io
import unicodedata
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import datetime
from typing import Any

from litestar.response import Stream
from msgspec import json

_MAX_CELL = 16_000
"""Excel spills what is past 32,767 UTF-16 units into the next row, where it could begin a formula."""


def csv_file(name: str, header: Sequence[str], pages: AsyncIterator[Iterable[Iterable[Any]]]) -> Stream:
    async def content() -> AsyncIterator[bytes]:
        yield codecs.BOM_UTF8 + _lines([header])  # without the mark, Chinese Excel reads GBK
        async for rows in pages:
            yield await asyncio.to_thread(_lines, rows)

    return Stream(content(), media_type="text/csv", headers={"content-disposition": f'attachment; filename="{name}"'})


def cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
        case str():
            text = value if len(value) <= _MAX_CELL else value[:_MAX_CELL] + "…"
            first = unicodedata.normalize("NFKC", text.lstrip()[:1])  # Excel takes a full-width sign for a formula too
            return "'" + text if first.startswith(("=", "+", "-", "@")) or text[:1].isspace() else text
        case dict() | list() | tuple() | bool():
            return cell(json.Encoder(enc_hook=str).encode(value).decode())
        case _:
            return str(value)


def _lines(rows: Iterable[Iterable[Any]]) -> bytes:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in rows)
    return text.getvalue().replace("\0", "\ufffd").encode()
