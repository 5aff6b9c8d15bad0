"""The YAML fields that may open a Markdown text."""

import json
import re
from typing import Any

import yaml

from domain.errors import Invalid

MAX_CHARACTERS = 16_000

# It must begin with a field, since a text may also open with a horizontal rule.
_BLOCK = re.compile(r"\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*[\w-]+:(?s:.*?))\n---[ \t]*(?:\n|\Z)")
_UNQUOTED_COLON = re.compile(r"^([\w-]+: +)(?=[^\s\"'\[{|>])(.*:(?: .*)?)$", re.MULTILINE)


def split(text: str) -> tuple[dict[str, Any], str]:
    """The fields and the rest of a text whose lines end in LF. Scalars stay text, so `007` and `no` are kept."""
    block = _BLOCK.match(text)
    if not block:
        return {}, text
    if len(block[1]) > MAX_CHARACTERS:
        raise _invalid(f"it is longer than {MAX_CHARACTERS:,} characters")
    # People and models write `title: Notice: holidays`, which YAML forbids.
    source = _UNQUOTED_COLON.sub(lambda line: line[1] + json.dumps(line[2].strip(), ensure_ascii=False), block[1])
    try:
        fields = yaml.load(source, yaml.BaseLoader)  # noqa: S506 - this loader makes only strings, lists and dicts
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 2 if error.problem_mark else 1
        raise _invalid(f"line {line}: {error.problem}. Put a value with special characters in quotes") from None
    except (yaml.YAMLError, RecursionError):
        raise _invalid("it holds control characters, or is nested too deeply") from None
    if not isinstance(fields, dict):
        raise _invalid("write each field as `name: value`, with a space after the colon")
    return fields, text[block.end() :]


def _invalid(reason: str) -> Invalid:
    return Invalid("file.bad_front_matter", f"The front matter cannot be read: {reason}.")
