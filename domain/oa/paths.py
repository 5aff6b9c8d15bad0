"""Paths in the document system. They are relative to its root, which is the empty path."""

import re
from urllib.parse import unquote

from domain.errors import Invalid

MAX_PATH_CHARACTERS = 1000
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inside_root(given: str) -> str:
    """The path without needless slashes, or a refusal if any server could take it to lead out of the root."""
    # Some proxies decode a path once more, Tomcat drops what follows a semicolon, and Windows drops trailing spaces.
    steps = [step.partition(";")[0].strip() for step in re.split(r"[/\\]", unquote(given))]
    climbs = any(step.startswith("..") and not step.strip(". ") for step in steps)
    if climbs or "\\" in given or _CONTROL.search(given) or len(given) > MAX_PATH_CHARACTERS:
        raise Invalid("oa.bad_path", "Give a path from the root, such as reports/2026.docx, with no “..” in it.")
    return "/".join(step for step in given.split("/") if step not in ("", "."))


def name_of(path: str) -> str:
    return path.rpartition("/")[2]
