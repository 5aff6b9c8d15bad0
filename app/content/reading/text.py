"""Text files, in the encodings that people save them in."""

import io
import re
from itertools import islice

import chardet

from app.content.reading import delimited, refusals
from app.content.reading.document import Document
from app.content.reading.signatures import suffix
from domain.errors import Invalid

# Fewer candidates make the guess right on a short file, or on one that is nearly all ASCII.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs", "cp1252"]
_MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "md": "text/markdown",
    "markdown": "text/markdown",
    "html": "text/html",
    "htm": "text/html",
    "json": "application/json",
    "xml": "application/xml",
}
_BINARY_SUFFIXES = re.compile(r"docx?|xlsx?|pptx?|wps|et|dps|od[tsp]|pdf|png|jpe?g")


def read(name: str, data: bytes) -> Document:
    ending = suffix(name)
    encoding = encoding_of(data)
    if encoding is None:
        raise _unrecognised(ending)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise Invalid("file.encoding", "The file's text encoding is not recognised. Save it as UTF-8.") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if ending in ("csv", "tsv"):
        text = delimited.with_commas(text)
    return Document.of(_MEDIA_TYPES.get(ending, "text/plain"), text)


def encoding_of(data: bytes) -> str | None:
    return chardet.detect(_evidence(data), include_encodings=_ENCODINGS, compat_names=False)["encoding"]


def _evidence(data: bytes) -> bytes:
    """Lines of plain ASCII say nothing of the encoding, and outvote the few that do."""
    if b"\0" in data or data.isascii():  # the lines of UTF-16 cannot be split as bytes
        return data
    return b"".join(islice((line for line in io.BytesIO(data) if not line.isascii()), 2000))


def _unrecognised(ending: str) -> Invalid:
    if not _BINARY_SUFFIXES.fullmatch(ending):
        return refusals.unsupported()
    return Invalid(
        "file.damaged",
        f"The content is not that of a .{ending} file. It is damaged, or encrypted by document-protection software. "
        "Save a new, unprotected copy and upload that.",
    )
