"""Masks output before it is shown: first what is the server's own, then the organisation's blocked terms.

Text that arrives in pieces gives the same result as the whole, and only what could begin a match is held back.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import Any

from ahocorasick_rs import AhoCorasick
from msgspec import json

HIDDEN = "[hidden]"
_WORD = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_ANYWHERE = re.compile(".", re.DOTALL)
_AFTER_NO_WORD = re.compile(r"(?<!\w).", re.DOTALL | re.ASCII)
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {
    0x3000: " ",
    ord("İ"): "i",
    ord("ς"): "σ",
    ord("Σ"): "σ",
}
_FENCE = re.compile(r"^[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}|~{3,})(.*)", re.MULTILINE)
_BARE_CODE = re.compile(
    r"""^(?:[ ]{4}|\t|\$[ ])                                # indented, or a shell's prompt
    | ^\s*(?:from[ ]\S+[ ]import|import|def|class|const|let|var|function|func|fn)[ ]
    | "[ ]?:[ ]?\[?"$ | [{\[][ ]?["']$                      # JSON
    | (?:\w\(|=[ ]?)["']?$                                  # an argument or a value
    | (?:[$@\#]|::|\w->|<code>)$""",
    re.VERBOSE,
)


def _folded(text: str) -> str:
    """Ignores case and width, and keeps each character at its index."""
    return (text if text.isascii() else text.translate(_NARROW)).lower()


class _Beginnings:
    """Finds where the end of a text could be the beginning of a term."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = sorted(terms)
        self._initials = {term[0] for term in self._terms}
        self._longest = max(map(len, self._terms), default=0)

    def starts(self, text: str, candidates: re.Pattern[str] = _ANYWHERE) -> Iterable[int]:
        for found in candidates.finditer(text, max(0, len(text) - self._longest)):
            if found[0] in self._initials:
                at = bisect_left(self._terms, ending := text[found.start() :])
                if at < len(self._terms) and self._terms[at].startswith(ending):
                    yield found.start()


class Blocklist:
    """Costly to make for many terms, so it is shared."""

    def __init__(self, terms: Iterable[str]) -> None:
        folded = {_folded(term.strip()) for term in terms} - {""}
        self.matcher = AhoCorasick(list(folded)) if folded else None
        self.beginnings = _Beginnings(term[:-1] for term in folded if term[:-1])


class _Blocker:
    def __init__(self, blocklist: Blocklist) -> None:
        self._list = blocklist
        self._held = ""
        self._covered = 0
        """How much of the held text lies in a match that began before it."""

    def feed(self, text: str, last: bool) -> str:
        if self._list.matcher is None:
            return text
        text = self._held + text
        folded = _folded(text)
        end = len(text) if last else next(iter(self._list.beginnings.starts(folded)), len(text))
        matches = [(0, self._covered)]
        matches += sorted(m[1:] for m in self._list.matcher.find_matches_as_indexes(folded, overlapping=True))
        shown, done = [], 0
        for start, stop in matches:
            if start <= end and stop > done:
                start = max(start, done)
                shown += [text[done:start], "*" * (stop - start)]
                done = stop
        self._held, self._covered = text[end:], max(0, done - end)
        return "".join([*shown, text[done:]])[:end]


class _Sanitiser:
    """A secret is hidden wherever it stands. A tool's name gets its title only as a word of prose."""

    def __init__(self, secrets: frozenset[str], titles: Mapping[str, str], beginnings: _Beginnings) -> None:
        self._secrets, self._titles, self._beginnings = secrets, titles, beginnings
        self._held = ""
        self._passed = [" "]

    def feed(self, text: str, last: bool) -> str:
        text = self._held + text
        end = len(text) if last else self._safe_end(text)
        shown, done = [], 0
        if present := list(filter(text.__contains__, (*self._secrets, *self._titles))):
            for found in re.finditer("|".join(map(re.escape, sorted(present, key=len, reverse=True))), text):
                if found.start() < end and (replacement := self._replacement(text, found)):
                    shown += [text[done : found.start()], replacement]
                    done = found.end()
        end = max(end, done)
        self._held = text[end:]
        if end:
            self._passed.append(text[:end])
        return "".join([*shown, text[done:end]])

    def _safe_end(self, text: str) -> int:
        # One character past a name is needed to judge it, and two if that one is a full stop.
        for probe in dict.fromkeys((text, text.removesuffix("."))):
            for start in self._beginnings.starts(probe, _AFTER_NO_WORD):
                if start or self._passed[-1][-1] not in _WORD:
                    return start
        return len(text)

    def _replacement(self, text: str, found: re.Match[str]) -> str | None:
        before = text[found.start() - 1] if found.start() else self._passed[-1][-1]
        after = text[found.end() : found.end() + 2]
        if found[0] in self._secrets:
            return None if before in _WORD and found[0][0] in _WORD else HIDDEN
        joined = before in _WORD or before in "./\\-" or after[:1] in _WORD or after[:1] in ("(", "/", "=")
        if joined or (after[:1] == "." and after[1:] in _WORD):
            return None
        return None if _in_code("".join(self._passed[1:]) + text[: found.start()]) else self._titles[found[0]]


def _in_code(before: str) -> bool:
    fence = ""
    for marks, rest in _FENCE.findall(before):
        if not fence and not (marks[0] == "`" and "`" in rest):
            fence = marks
        elif fence and marks.startswith(fence) and not rest.strip():
            fence = ""
    line = before.rpartition("\n")[2]
    return bool(fence or "`" in re.sub(r"(`+)[^`]+\1", "", line) or _BARE_CODE.search(line))


class MaskedStream:
    def __init__(self, sanitiser: _Sanitiser, blocker: _Blocker) -> None:
        self._sanitiser, self._blocker = sanitiser, blocker

    def feed(self, text: str, *, last: bool = False) -> str:
        """What can be shown now."""
        return self._blocker.feed(self._sanitiser.feed(text, last), last)


class Mask:
    def __init__(self, blocklist: Blocklist, secrets: frozenset[str], titles: Mapping[str, str]) -> None:
        """`titles` maps the names of tools to what people call them."""
        self._blocklist, self._secrets, self._titles = blocklist, secrets, titles
        self._beginnings = _Beginnings([*secrets, *titles])

    def stream(self, *, prose: bool = True) -> MaskedStream:
        sanitiser = _Sanitiser(self._secrets, self._titles if prose else {}, self._beginnings)
        return MaskedStream(sanitiser, _Blocker(self._blocklist))

    def prose(self, text: str) -> str:
        return self.stream().feed(text, last=True)

    def data(self, text: str) -> str:
        if self._blocklist.matcher is None and not any(map(text.__contains__, self._secrets)):
            return text
        return self.stream(prose=False).feed(text, last=True)

    def json(self, document: str) -> str:
        def masked(value: Any) -> Any:
            if isinstance(value, dict):
                return {self.data(key): masked(item) for key, item in value.items()}
            if isinstance(value, list):
                return [masked(item) for item in value]
            return self.data(value) if isinstance(value, str) else value

        return json.encode(masked(json.decode(document))).decode()
