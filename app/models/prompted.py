"""Tool calls written as text, for a model or a server that has no native ones.

The form is that of the Hermes and Qwen chat templates, which many open models were trained on.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from app.models import lenient
from app.models.think_tags import split_unfinished
from domain.thread.events import Part, ToolCall

_OPEN, _CLOSE, _RESULT = "<tool_call>", "</tool_call>", "<tool_response>"
_CALL = re.compile(rf"{_OPEN}\s*(?:```(?:json)?\s*)?(?=[{{\[<]|\Z)")
_AFTER_CALL = re.compile(rf"\s*(?:```\s*)?(?:{_CLOSE}|(?={_OPEN})|\Z)")
_NAME = re.compile(r'"name"\s*:\s*"([\w-]{1,64})"')
_JSON = json.JSONDecoder(strict=False)  # models leave line breaks in strings unescaped
_MAX_WRITTEN_CALLS = 1000

_LESSON = """

You can call these tools:
<tools>
{tools}
</tools>

To call one, write this, once for each call, and then end your reply:
<tool_call>{{"name": "the tool's name", "arguments": {{"a parameter": "its value"}}}}</tool_call>
Each result comes back between <tool_response> and </tool_response>. Never write one yourself."""


def lesson(tools: Iterable[Mapping[str, Any]]) -> str:
    """What the system text gains."""
    return _LESSON.format(tools="\n".join(map(lenient.as_text, tools)))


def call_text(call: ToolCall) -> str:
    return f'{_OPEN}{{"name": "{call.name}", "arguments": {call.arguments}}}{_CLOSE}'


def result_text(text: str) -> str:
    """A result must not close its own tag, or the rest of it would read as the person's words."""
    inert = text.replace("</tool_response", "<\\/tool_response")
    return f"{_RESULT}\n{inert}\n</tool_response>"


class PromptedCalls:
    """Lets a reply's text through up to its first call, and keeps the rest until the reply is complete."""

    def __init__(self) -> None:
        self.thought_aloud = 0
        """As in `ThinkTags`, but counting only what was let through."""
        self._held = ""
        self._kept: list[str] = []
        self._read = self._shown = 0
        self._past_thought = False

    def feed(self, parts: list[Part], thought_aloud: int, *, last: bool) -> list[Part]:
        passed = self._end_thought(thought_aloud)
        for part in parts:
            passed.append(Part("text", self._sift(part.text)) if part.kind == "text" else part)
            passed += self._end_thought(thought_aloud)
        if last:
            passed.append(Part("text", self._held))
            self._held = ""
        return [part for part in passed if part.text]

    def written(self) -> tuple[str, list[tuple[str, str]]]:
        """The text around the calls that were kept, and the name and arguments of each."""
        kept, at = "".join(self._kept), 0
        texts: list[str] = []
        calls: list[tuple[str, str]] = []
        while len(calls) < _MAX_WRITTEN_CALLS:
            start = _CALL.search(kept, at)
            texts.append(kept[at : start.start() if start else None])
            if calls and _RESULT in texts[-1]:  # the model went on to imagine a result
                texts[-1] = texts[-1].partition(_RESULT)[0]
                break
            if not start:
                break
            found, at = _calls_at(kept, start.end())
            calls += found
        return "".join(texts), calls

    def _sift(self, text: str) -> str:
        self._read += len(text)
        if self._kept:
            self._kept.append(text)
            return ""
        shown, opened, rest = (self._held + text).partition(_OPEN)
        self._held = ""
        if opened:
            self._kept.append(opened + rest)
        else:
            shown, self._held = split_unfinished(shown, _OPEN)
        self._shown += len(shown)
        return shown

    def _end_thought(self, thought_aloud: int) -> list[Part]:
        """A call in text that turns out to be reasoning was only considered."""
        if self._past_thought or not 0 < thought_aloud <= self._read:
            return []
        thought = self._held + "".join(self._kept)
        self._past_thought, self.thought_aloud, self._held, self._kept = True, self._shown, "", []
        return [Part("reasoning", thought)]


def _calls_at(text: str, start: int) -> tuple[list[tuple[str, str]], int]:
    """The calls in one pair of tags, and where it ends. Arguments may hold the closing tag."""
    try:
        value, end = _JSON.raw_decode(text, start)
        if (after := _AFTER_CALL.match(text, end)) and (calls := list(_named(value))):
            return calls, after.end()
    except (ValueError, RecursionError):
        pass
    raw, closed, _ = text[start:].partition(_CLOSE)
    name = _NAME.search(raw)
    # With its tag the text is no JSON, so the call is flawed and the model is told.
    return [(name[1] if name else "", _OPEN + raw)], start + len(raw + closed)


def _named(value: Any) -> Iterator[tuple[str, str]]:
    for call in value if isinstance(value, list) else [value]:
        if not (isinstance(call, dict) and isinstance(call.get("name"), str)):
            raise ValueError("a call has no name")
        yield call["name"], lenient.as_text(call.get("arguments", call.get("parameters")))
