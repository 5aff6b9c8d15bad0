"""Separates reasoning that a model writes into its text as `<think>…</think>`."""

from collections.abc import Iterator

from domain.thread.events import Part

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkTags:
    """Only a tag that opens the reply counts, so an answer can speak of the tags.

    Some chat templates write the opening tag themselves. Then a lone closing tag, outside code and not
    after a space or a quotation mark, is the first sign that the text so far was reasoning.
    `thought_aloud` says how much of it there was.
    """

    def __init__(self) -> None:
        self.thought_aloud = 0
        self._step = self._opening
        self._held = ""
        self._shown = 0
        self._in_code = self._spoke_of_tags = False
        self._last_shown = "\n"

    def feed(self, text: str) -> list[Part]:
        text, self._held = self._held + text, ""
        return [part for part in self._step(text) if part.text]

    def finish(self) -> list[Part]:
        """Gives up what was held back because it could have begun a tag."""
        held, self._held = self._held, ""
        return [Part("reasoning" if self._step == self._thinking else "text", held)] if held else []

    def expect_none(self) -> None:
        """The server separates reasoning itself, so any tag is part of the answer."""
        if not self._held:
            self._step = self._answering

    def _opening(self, text: str) -> Iterator[Part]:
        bare = text.lstrip()
        if bare.startswith(_OPEN):
            self._step = self._thinking
            yield from self._step(bare.removeprefix(_OPEN))
        elif _OPEN.startswith(bare) and len(text) < 1000:
            self._held = text
        else:
            self._step = self._unsure
            yield from self._step(text)

    def _thinking(self, text: str) -> Iterator[Part]:
        thought, closed, rest = text.partition(_CLOSE)
        yield Part("reasoning", thought if closed else self._hold(text))
        if closed:
            self._step = self._after_thought
            yield from self._step(rest)

    def _unsure(self, text: str) -> Iterator[Part]:
        before, closed, rest = text.partition(_CLOSE)
        shown = before if closed else self._hold(text)
        self._shown += len(shown)
        recent = self._last_shown + shown
        self._last_shown = recent[-len(_OPEN) :]
        self._in_code ^= shown.count("`") % 2 == 1
        self._spoke_of_tags |= _OPEN in recent
        yield Part("text", shown)
        if not closed:
            return
        if self._in_code or self._spoke_of_tags or recent[-1] in " “‘\"'":
            self._step = self._answering
            yield Part("text", closed + rest)
        else:
            self.thought_aloud, self._step = self._shown, self._after_thought
            yield from self._step(rest)

    def _after_thought(self, text: str) -> Iterator[Part]:
        if answer := text.lstrip("\r\n"):
            self._step = self._answering
            yield Part("text", answer)

    def _answering(self, text: str) -> Iterator[Part]:
        yield Part("text", text)

    def _hold(self, text: str) -> str:
        passed, self._held = split_unfinished(text, _CLOSE)
        return passed


def split_unfinished(text: str, tag: str) -> tuple[str, str]:
    """The text without an end that could be the start of the tag, and that end."""
    start = text.rfind("<", -len(tag))
    return (text[:start], text[start:]) if start >= 0 and tag.startswith(text[start:]) else (text, "")
