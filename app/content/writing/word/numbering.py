"""Word's own bullets and numbers. Each list has a definition to itself, so each counts from its own start."""

from app.content.writing.package import Element
from app.content.writing.word.markup import w
from domain.errors import Invalid

MAX_LEVELS = 9  # Word's own limit

_BULLETS = "•◦▪"


class Numbering:
    def __init__(self, indent: int, margin: int) -> None:
        self._indent, self._margin = indent, margin
        self._definitions: list[Element] = []

    def text_start(self, depth: int) -> int:
        return self._margin + depth * self._indent if depth else 0

    def new_list(self, level: int, start: int | None) -> int:
        """Returns its id. A list with no start has bullets."""
        if level >= MAX_LEVELS:
            raise Invalid("file.too_deep", "Lists are nested too deeply. Use at most nine levels.")
        list_id = len(self._definitions) + 1
        levels = [self._level(one, start) for one in range(level + 1)]
        self._definitions.append(
            w("abstractNum", w("multiLevelType", val="multilevel"), *levels, abstractNumId=list_id)
        )
        return list_id

    def elements(self) -> list[Element]:
        ids = range(1, len(self._definitions) + 1)
        return [*self._definitions, *(w("num", w("abstractNumId", val=one), numId=one) for one in ids)]

    def _level(self, level: int, start: int | None) -> Element:
        return w(
            "lvl",
            w("start", val=1 if start is None else start),
            w("numFmt", val="bullet" if start is None else "decimal"),
            w("lvlText", val=_BULLETS[level % len(_BULLETS)] if start is None else f"%{level + 1}."),
            w("lvlJc", val="left"),
            w("pPr", w("ind", left=self.text_start(level + 1), hanging=self._indent)),
            ilvl=level,
        )
