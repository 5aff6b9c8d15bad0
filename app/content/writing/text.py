"""Text as office files can hold it."""

import re
from unicodedata import east_asian_width

_LINE_END = re.compile(r"\r\n|[\r\v\f]")
_FORBIDDEN_IN_XML = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def cleaned(text: str) -> str:
    return _FORBIDDEN_IN_XML.sub("", _LINE_END.sub("\n", text.removeprefix("\ufeff")))


def width(text: str) -> int:
    """Of the longest line, in Latin letters. A Chinese character is two."""
    return max(len(line) + sum(east_asian_width(one) in "WF" for one in line) for line in text.split("\n"))
