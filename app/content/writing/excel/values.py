"""Tells quantities and dates from text that only looks like them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from domain.errors import Invalid

MAX_CELL_CHARACTERS = 32_767
_EXCEL_DIGITS = 15
_FIRST_DATE = date(1900, 3, 1)  # Excel's calendar is wrong before it

_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[¥￥$€£]?)"
    r"(?P<whole>0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?P<fraction>\.[0-9]{1,20})?(?P<percent>%?)"
)
_LONG_CODE = re.compile(r"[0-9]{11,}|\+[0-9]{7,}")
_PADDED_CODE = re.compile(r"0[0-9]+")
_CODE_HEADER = re.compile(
    r"(电话|手机|传真|邮编|联系方式|[编代号]码|[编工学账帐卡证单]号|(?<![a-z])(id|phone|telephone|tel|mobile|fax|zip|code))$",
    re.IGNORECASE,
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Value(NamedTuple):
    content: Decimal | date
    format: str
    """Shows it as it was written."""


def value_of(text: str) -> Value | None:
    """None for text."""
    text = text.strip()
    if _DATE.fullmatch(text):
        with suppress(ValueError):
            day = date.fromisoformat(text)
            return Value(day, "yyyy-mm-dd") if day >= _FIRST_DATE else None
    number = _NUMBER.fullmatch(text)
    if not number or _LONG_CODE.fullmatch(text):
        return None
    sign, currency, whole, fraction, percent = number.groups("")
    amount = Decimal(sign + whole.replace(",", "") + fraction)
    if len(amount.as_tuple().digits) > _EXCEL_DIGITS:
        return None
    shape = (f'"{currency}"' if currency else "") + ("#,##0" if "," in whole else "0")
    shape += re.sub("[0-9]", "0", fraction) + percent
    return Value(amount / 100 if percent else amount, f"+{shape};-{shape}" if sign == "+" else shape)


def holds_codes(column: Sequence[str]) -> bool:
    """Whether a column, header first, names things by digits, so that even its `123` is text."""
    return bool(_CODE_HEADER.search(column[0].strip())) or any(map(_PADDED_CODE.fullmatch, column))


def could_be_formula(text: str) -> bool:
    return text.lstrip().startswith(tuple("=+-@＝＋－＠"))


def check_fits_cell(text: str) -> None:
    if len(text.encode("utf-16-le")) > 2 * MAX_CELL_CHARACTERS:
        raise Invalid("file.bad_cell", f"A cell holds at most {MAX_CELL_CHARACTERS:,} characters: “{text[:40]}…”.")
