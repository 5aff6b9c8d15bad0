"""Collects one reply as an adapter reads it, whatever the protocol."""

from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import uuid4

import msgspec

from app.models import failures, lenient
from app.models.failures import ModelFailure
from app.models.prompted import PromptedCalls
from app.models.think_tags import ThinkTags
from domain.thread.events import Part, ToolCall, Usage

MAX_TOOL_CALLS = 128
_MAX_TOKENS = 10**12
_ANY = msgspec.json.Decoder()

_WHOLE = {"stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "tool_use", "stop_sequence"}
_WINDOW_FULL = {"model_context_window_exceeded", "model_length"}
_CUT = {"length", "max_tokens", "max_output_tokens", *_WINDOW_FULL}


@dataclass
class PartialCall:
    provider_id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    provider_data: dict[str, Any] | None = None


class Reply:
    def __init__(self) -> None:
        self.calls: list[PartialCall] = []
        self.usage = Usage()
        self.provider_data: dict[str, Any] | None = None
        self.complete = False
        """The provider said that the reply is over."""
        self.truncated = False
        """It is over because it reached the output limit."""
        self.signs_of_life = 0
        """Counts deltas of any kind. Keep-alive comments do not count."""
        self._tags = ThinkTags()
        self._prompted: PromptedCalls | None = None
        self._new: list[tuple[Literal["text", "reasoning"], list[str]]] = []
        self._half_pair = ""

    @property
    def thought_aloud(self) -> int:
        return (self._prompted or self._tags).thought_aloud

    def add(self, kind: Literal["text", "reasoning"], delta: str) -> None:
        self.signs_of_life += 1
        if self._new and self._new[-1][0] == kind:
            self._new[-1][1].append(delta)
        else:
            self._new.append((kind, [delta]))

    def open_call(self, provider_id: str = "", name: str = "") -> PartialCall:
        if len(self.calls) >= MAX_TOOL_CALLS:
            raise ModelFailure("model.reply_too_long", f"The model made over {MAX_TOOL_CALLS} tool calls at once.")
        self.signs_of_life += 1
        self.calls.append(PartialCall(provider_id, name))
        return self.calls[-1]

    def count(self, input_tokens: float | None, output_tokens: float | None, cached_tokens: float | None) -> None:
        """Providers send running totals, so the last one stands."""
        counts = input_tokens, output_tokens, cached_tokens
        self.usage = Usage(*(int(n) if n is not None and 0 <= n < _MAX_TOKENS else None for n in counts))

    def end(self, reason: str) -> None:
        """Takes the reason in any protocol's words. One that is not known is no success."""
        reason = reason.lower()
        if reason in _WINDOW_FULL and not self.signs_of_life:
            raise failures.overflow(reason)
        if reason not in _WHOLE and reason not in _CUT:
            raise failures.stopped(reason)
        self.complete = True
        self.truncated |= reason in _CUT

    def expect_prompted_calls(self) -> None:
        self._prompted = PromptedCalls()

    def open_prompted_calls(self) -> list[Part]:
        """Reads the calls out of a complete reply's text. Gives the text that is left to show."""
        if not self._prompted:
            return []
        parts = self.take_parts(last=True)
        text, calls = self._prompted.written()
        for name, arguments in calls:
            self.open_call(name=name).arguments.append(arguments)
        return [*parts, Part("text", text)] if text.strip() else parts

    def take_parts(self, *, last: bool = False) -> list[Part]:
        """What has come since the last time, and is ready to be shown."""
        parts: list[Part] = []
        for kind, deltas in self._new:
            text, self._half_pair = self._half_pair + "".join(deltas), ""
            if "\ud800" <= text[-1:] <= "\udbff":  # the other half may be in the next delta
                text, self._half_pair = text[:-1], text[-1]
            if kind == "text":
                parts += self._tags.feed(lenient.mend(text))
            elif text:
                self._tags.expect_none()
                parts.append(Part(kind, lenient.mend(text)))
        self._new.clear()
        if last:
            parts += [*self._tags.feed(lenient.mend(self._half_pair)), *self._tags.finish()]
        return self._prompted.feed(parts, self._tags.thought_aloud, last=last) if self._prompted else parts

    def tool_calls(self) -> tuple[ToolCall, ...]:
        ids = [call.provider_id for call in self.calls]
        distinct = len(set(ids)) == len(ids)
        return tuple(self._finished(call, keep_id=distinct) for call in self.calls)

    def _finished(self, call: PartialCall, *, keep_id: bool) -> ToolCall:
        raw = lenient.mend("".join(call.arguments)).strip()
        cut = self.truncated and call is self.calls[-1]
        arguments = _json_object(raw or ("" if cut else "{}"))
        return ToolCall(
            uuid4(),
            lenient.mend(call.name),
            arguments or "{}",
            flaw=None if arguments else "cut" if cut else "malformed",
            unparsed="" if arguments else raw,
            provider_id=lenient.mend(call.provider_id) if keep_id else "",
            provider_data=call.provider_data,
        )


def _json_object(raw: str) -> str | None:
    try:
        value = lenient.mend_all(lenient.decode(_ANY, raw.encode()))
    except ValueError:
        return None
    return msgspec.json.encode(value or {}).decode() if value is None or isinstance(value, dict) else None
