"""Replaces text that formatting has cut into pieces."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from app.content.writing.text import cleaned
from domain.errors import Invalid


class Replacer:
    """The longest text wins where several start at one place, and new text is never searched."""

    def __init__(self, replacements: dict[str, str]) -> None:
        self.replacements = {cleaned(old): cleaned(new) for old, new in replacements.items()}
        if "" in self.replacements:
            raise Invalid("file.bad_edit", "The text to find is empty. Fill an empty cell by its address.")
        self.counts: Counter[str] = Counter()
        self._pattern = re.compile("|".join(map(re.escape, sorted(self.replacements, key=len, reverse=True))))

    def apply(self, pieces: Sequence[str], weight: int = 1) -> list[str]:
        """New text joins the piece where the old began. `weight` is how often a reader meets these pieces."""
        result, starts = list(pieces), [0, *accumulate(map(len, pieces))]
        for match in reversed(list(self._pattern.finditer("".join(pieces)))):
            self.counts[match[0]] += weight
            new = self.replacements[match[0]]
            for index in range(bisect_right(starts, match.start()) - 1, bisect_right(starts, match.end() - 1)):
                piece, start = result[index], starts[index]
                result[index] = piece[: max(match.start() - start, 0)] + new + piece[match.end() - start :]
                new = ""
        return result
