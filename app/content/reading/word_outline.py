"""Headings and list numbers. Word stores neither with the text: they follow from styles and from counting."""

import re
from collections import defaultdict
from collections.abc import Iterator

from app.content.reading.numerals import numeral
from app.content.reading.package import Element, Package, attribute, setting


class Outline:
    def __init__(self, package: Package, main: str) -> None:
        def index(kind: str, tag: str, key: str) -> dict[str, Element]:
            parts = package.related(main, kind)
            return {attribute(entry, key): entry for part in parts for entry in package.xml(part).findall(tag)}

        self._styles = index("styles", "style", "styleId")
        self._lists = index("numbering", "num", "numId")
        self._definitions = index("numbering", "abstractNum", "abstractNumId")
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)  # lists of one definition count together
        self._begun: set[tuple[str, int]] = set()

    def prefix(self, paragraph: Element) -> str:
        """What stands before the paragraph's text. Ask once for each paragraph, in order."""
        sources = [paragraph, *self._ancestry(setting(paragraph, "pPr/pStyle"))]
        depth, label = self._label(sources)
        if level := _heading_level(sources):
            return f"{'#' * level} {label}"
        return "  " * depth + label

    def _ancestry(self, style_id: str) -> Iterator[Element]:
        seen = set()
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield self._styles[style_id]
            style_id = setting(self._styles[style_id], "basedOn")

    def _label(self, sources: list[Element]) -> tuple[int, str]:
        list_id = _inherited(sources, "pPr/numPr/numId")
        if list_id not in self._lists:
            return 0, ""
        definition_id, levels = self._levels(list_id)
        styles = {attribute(style, "styleId") for style in sources[1:]}
        linked = (depth for depth, level in levels.items() if setting(level, "pStyle") in styles)
        depth = int(_inherited(sources, "pPr/numPr/ilvl") or next(linked, 0))
        if (level := levels.get(depth)) is None:
            return 0, ""
        counts = self._counts[definition_id]
        self._count(list_id, depth, levels, counts)
        if setting(level, "numFmt") == "bullet":
            return depth, "- "

        def shown(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            format = "decimal" if level.find("isLgl") is not None else setting(levels.get(at), ".//numFmt")
            return numeral(counts.setdefault(at, _start(levels.get(at))), format)

        label = re.sub(r"%([1-9])", shown, setting(level, "lvlText"))
        return depth, label and f"{label} "

    def _levels(self, list_id: str) -> tuple[str, dict[int, Element]]:
        definition_id = setting(self._lists[list_id], "abstractNumId")
        if style_id := setting(self._definitions.get(definition_id), "numStyleLink"):
            shared_list = self._lists.get(setting(self._styles.get(style_id), "pPr/numPr/numId"))
            definition_id = setting(shared_list, "abstractNumId")
        owners = (self._definitions.get(definition_id), self._lists[list_id])  # the list's own levels win
        levels = (level for owner in owners if owner is not None for level in owner.iter("lvl"))
        return definition_id, {int(attribute(level, "ilvl", "0")): level for level in levels}

    def _count(self, list_id: str, depth: int, levels: dict[int, Element], counts: dict[int, int]) -> None:
        counts[depth] = counts[depth] + 1 if depth in counts else _start(levels[depth])
        if (list_id, depth) not in self._begun:
            self._begun.add((list_id, depth))
            for override in self._lists[list_id].findall("lvlOverride"):
                if attribute(override, "ilvl") == str(depth) and (start := setting(override, "startOverride")):
                    counts[depth] = int(start)
        for deeper in [at for at in counts if at > depth]:
            if depth < int(setting(levels.get(deeper), "lvlRestart", str(deeper))):
                del counts[deeper]


def _start(level: Element | None) -> int:
    return int(setting(level, "start", "0"))


def _inherited(sources: list[Element], path: str) -> str:
    return next(filter(None, (setting(source, path) for source in sources)), "")


def _heading_level(sources: list[Element]) -> int:
    for source in sources:
        if level := setting(source, "pPr/outlineLvl"):
            return 0 if level == "9" else min(int(level) + 1, 6)  # 9 is body text
        if name := re.fullmatch(r"heading (\d)|title", setting(source, "name").lower()):
            return min(int(name[1] or 1), 6)
    return 0
