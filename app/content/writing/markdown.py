"""Markdown as models write it, parsed to tokens. HTML is text."""

import re
from collections.abc import Iterator
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_cjk_friendly import cjk_friendly

from app.content.writing.text import cleaned
from domain.errors import Invalid

MAX_NESTING = 40

_STARS_IN_NUMBER = re.compile(r"(?<=[0-9])\*+(?=[0-9])")
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)


def _stars_in_number(state: StateInline, silent: bool) -> bool:
    """`30*40*50` and `138****1234` are not emphasis."""
    stars = _STARS_IN_NUMBER.match(state.src, state.pos, state.posMax)
    if stars:
        state.pending += "" if silent else stars[0]
        state.pos = stars.end()
    return bool(stars)


_parser = MarkdownIt("js-default").use(cjk_friendly)
_parser.inline.ruler.before("emphasis", "stars_in_number", _stars_in_number)


def parse(source: str) -> list[Token]:
    """Refuses what the parser would drop in silence: very deep blocks, and cells that have no column."""
    tokens, lines, columns = _parser.parse(source), source.split("\n"), 0
    for token in tokens:
        if token.level > MAX_NESTING:
            raise Invalid("file.too_deep", "Lists or quotes are nested too deeply. Use at most nine levels.")
        if token.type == "table_open":
            columns = 0
        elif token.type == "th_open":
            columns += 1
        elif token.type == "tr_open" and columns and token.map:
            row = lines[token.map[0]].lstrip("> \t").removeprefix("|")
            if "".join(escapedSplit(row)[columns:]).strip():
                raise Invalid(
                    "file.bad_table",
                    f"The row “{row[:80].strip()}” has more cells than its table's {columns} columns. "
                    "Add a column to the header, or write a | inside a cell as \\|.",
                )
    return tokens


def table_rows(tokens: Iterator[Token]) -> list[list[Token]]:
    """Takes the rest of an opened table. A cell is an inline token, with its column's alignment in `meta`."""
    rows: list[list[Token]] = []
    alignment = ""
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            alignment = str(token.attrs.get("style", "")).removeprefix("text-align:")
        elif token.type == "inline":
            token.meta["alignment"] = alignment
            for child in token.children or ():
                if child.type == "text":  # a cell has no other way to break a line
                    child.content = _BREAK_TAG.sub("\n", child.content)
            rows[-1].append(token)
    return rows


def plain(inline: Token) -> str:
    """The text without its marks. The address of a link or a picture follows it in brackets."""
    text, target = "", ""
    for token in inline.children or ():
        if token.type == "link_open":
            target = "" if token.markup == "autolink" else readable(str(token.attrs["href"]))
        elif token.type == "link_close" and target and not text.endswith(target):
            text += f" ({target})"
        else:
            text += text_of(token)
    return text


def text_of(token: Token) -> str:
    """What one child of an inline token says. A picture is never fetched, so it is named."""
    if token.type == "image":
        return f"{token.content} ({readable(str(token.attrs['src']))})".lstrip()
    return "\n" if token.type in ("softbreak", "hardbreak") else token.content


def readable(target: str) -> str:
    """An address without the percent signs that the parser gave its Chinese."""
    return cleaned(_parser.normalizeLinkText(target))
