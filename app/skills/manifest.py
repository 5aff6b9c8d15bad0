"""Reads SKILL.md."""

import re
from typing import NamedTuple

from app.content import front_matter
from domain.errors import Invalid, TooLarge
from domain.names import canonical

MANIFEST = "SKILL.md"
MAX_BYTES = 100_000
MAX_NAME = 64
MAX_DESCRIPTION = 1024

_NAME = re.compile(r"[^\W_]+(-[^\W_]+)*")


class Manifest(NamedTuple):
    name: str
    description: str
    body: str


def read_manifest(data: bytes) -> Manifest:
    """Other fields, such as `allowed-tools`, stay in the file and grant nothing."""
    if len(data) > MAX_BYTES:
        raise TooLarge("skill.too_large", f"{MANIFEST} is over {MAX_BYTES:,} bytes. Move detail to other files.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _invalid("is not in UTF-8. Save it again in that encoding") from None
    fields, body = front_matter.split(re.sub(r"\r\n?", "\n", text))
    name, description = fields.get("name"), fields.get("description")
    if not (isinstance(name, str) and isinstance(description, str) and description.strip()):
        raise _invalid("must begin with `name:` and `description:`, between two lines of `---`")
    name, description = re.sub(r"[\s_]+", "-", canonical(name)), " ".join(description.split())
    if len(name) > MAX_NAME or not _NAME.fullmatch(name):
        raise _invalid(f"needs a name of 1 to {MAX_NAME} letters and digits, with single hyphens between them")
    if len(description) > MAX_DESCRIPTION or re.search(r"[\x00-\x1f\ud800-\udfff]", description):
        raise _invalid(f"needs a description of at most {MAX_DESCRIPTION:,} printable characters")
    return Manifest(name, description, body.strip())


def _invalid(fault: str) -> Invalid:
    return Invalid("skill.invalid", f"{MANIFEST} {fault}.")
