"""CSV files, whatever separates their fields, as plain comma-separated text. Values stay as they were typed."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from app.content.reading.limits import MAX_FILE_BYTES

_DELIMITERS = "\t;,|"  # a tie goes to the first: commas are the likeliest of these to be part of a value
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)

csv.field_size_limit(MAX_FILE_BYTES)


def with_commas(text: str) -> str:
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text[: 1 << 16], candidate))
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    output = io.StringIO()
    try:
        csv.writer(output, lineterminator="\n").writerows(row for row in rows if any(row))
    except (csv.Error, ValueError):
        return text  # with a stray quote the fields are anyone's guess, and the file as typed loses nothing
    return output.getvalue()


def _regularity(sample: str, delimiter: str) -> int:
    """How many of the first rows split into the same number of fields."""
    widths = Counter(map(len, islice(csv.reader(io.StringIO(sample), delimiter=delimiter), 200)))
    return max((count for width, count in widths.items() if width > 1), default=0)
