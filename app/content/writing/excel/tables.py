"""Finds the tables in a model's text, which is Markdown or CSV."""

import csv
import re
from io import StringIO
from typing import NamedTuple

from app.content.writing import markdown
from domain.errors import Invalid

_DELIMITER_ROW = re.compile(r"^(?=.*\|)(?=.*-)[ \t>|:-]+$", re.MULTILINE)
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)


class Table(NamedTuple):
    name: str
    rows: list[list[str]]
    notes: list[str]
    """The text around it."""


def read_tables(content: str) -> list[Table]:
    if fenced := _FENCED.fullmatch(content.strip()):
        content = fenced[1]
    if _DELIMITER_ROW.search(content) and (tables := _from_markdown(content)):
        return tables
    try:
        rows = list(csv.reader(StringIO(content.strip("\n")), strict=True, skipinitialspace=True))
    except csv.Error as error:
        raise _bad_table(f'The CSV cannot be read: {error}. Close each quote, and double a " inside one.') from None
    if not rows:
        raise _bad_table("There is no table. Give a Markdown table, or CSV.")
    if sum(len(row) == 1 and row[0].startswith("|") and row[0].endswith("|") for row in rows) > 1:
        raise _bad_table("A Markdown table needs a row like |---|---| under its header, with as many cells.")
    return [Table("", rows, [])]


def _from_markdown(content: str) -> list[Table]:
    tables: list[Table] = []
    heading = ""
    notes: list[str] = []
    tokens = iter(markdown.parse(content))
    for token in tokens:
        if token.type == "table_open":
            rows = [list(map(markdown.plain, row)) for row in markdown.table_rows(tokens)]
            tables.append(Table(heading, rows, notes))
            heading, notes = "", []
        elif token.type == "heading_open":
            notes += [heading] if heading else []
            heading = markdown.plain(next(tokens))
        elif token.content:
            text = markdown.plain(token) if token.type == "inline" else token.content
            (tables[-1].notes if tables and not heading else notes).extend(text.splitlines())
    if tables and heading:
        tables[-1].notes.extend([heading, *notes])
    return tables


def _bad_table(message: str) -> Invalid:
    return Invalid("file.bad_table", message)
