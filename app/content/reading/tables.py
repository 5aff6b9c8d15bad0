"""Tables as Markdown, one line a row."""

from collections.abc import Iterable, Sequence


def cell(text: str) -> str:
    return "<br>".join(text.strip().replace("|", "\\|").splitlines())


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def rule(width: int) -> str:
    return "|---" * width + "|"


def table(rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return ""
    width = max(map(len, rows))
    first, *rest = (row([*map(cell, cells), *[""] * (width - len(cells))]) for cells in rows)
    return "\n".join([first, rule(width), *rest])
