"""Reads a chat completion, streamed or whole. Providers differ, so every field is optional."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct, json

from app.models import failures, lenient
from app.models.reply import PartialCall, Reply


class _Details(Struct, gc=False):
    cached_tokens: float | None = None


class _Usage(Struct, gc=False):
    prompt_tokens: float | None = None
    completion_tokens: float | None = None
    prompt_tokens_details: _Details | None = None
    prompt_cache_hit_tokens: float | None = None  # DeepSeek
    cached_tokens: float | None = None  # Kimi


class _Function(Struct, gc=False):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallDelta(Struct, gc=False):
    index: int | None = None
    id: str | int | None = None
    function: _Function | None = None
    extra_content: dict[str, Any] | None = None  # Gemini's thought signature


class _ContentPart(Struct, gc=False):
    text: str | None = None
    thinking: "list[_ContentPart] | None" = None


class _Delta(Struct, gc=False):
    content: str | list[_ContentPart] | None = None  # Mistral sends a list
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[dict[str, Any]] | None = None  # OpenRouter's signed reasoning
    tool_calls: list[_CallDelta] | None = None


class _Choice(Struct, gc=False):
    delta: _Delta | None = None
    message: _Delta | None = None  # a reply without streaming
    finish_reason: str | None = None
    usage: _Usage | None = None  # Kimi
    error: Any = None


class _Chunk(Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


_CHUNK = json.Decoder(_Chunk)


def reader(reply: Reply) -> Callable[[bytes], None]:
    return _Reader(reply).read


class _Reader:
    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._by_index: dict[int, PartialCall] = {}
        reply.provider_data = self._data = dict[str, Any]()

    def read(self, payload: bytes) -> None:
        if len(payload) < 10 and payload.strip() in (b"[DONE]", b""):
            self._reply.complete |= b"[DONE]" in payload
            return
        chunk = lenient.decode(_CHUNK, payload)
        usage, error = chunk.usage, chunk.error
        if chunk.choices:
            choice = chunk.choices[0]
            usage, error = usage or choice.usage, error or choice.error
            if choice.delta:
                self._delta(choice.delta)
            elif choice.message:
                self._whole(choice.message)
            if choice.finish_reason and not error:
                self._reply.end(choice.finish_reason)
        if usage:
            cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else None
            cached = usage.prompt_cache_hit_tokens or usage.cached_tokens or cached
            self._reply.count(usage.prompt_tokens, usage.completion_tokens, cached)
        if error:
            raise failures.reported(error)

    def _whole(self, message: _Delta) -> None:
        for index, call in enumerate(message.tool_calls or ()):
            call.index = index
        self._delta(message)
        self._reply.complete = True

    def _delta(self, delta: _Delta) -> None:
        reply = self._reply
        if delta.reasoning_content is not None or delta.reasoning:
            name = "reasoning" if delta.reasoning_content is None else "reasoning_content"
            self._data.setdefault("reasoning_field", name)
            if thought := delta.reasoning_content or delta.reasoning:
                reply.add("reasoning", thought)
        if content := delta.content or delta.refusal:
            if isinstance(content, str):
                reply.add("text", content)
            else:
                self._content_parts(content)
        if delta.reasoning_details:
            self._reasoning_details(lenient.mend_all(delta.reasoning_details))
        if delta.tool_calls:
            reply.signs_of_life += 1
            for call in delta.tool_calls:
                self._call(call)

    def _content_parts(self, parts: list[_ContentPart]) -> None:
        for part in parts:
            if thought := "".join(inner.text or "" for inner in part.thinking or ()):
                self._reply.add("reasoning", thought)
            if part.text:
                self._reply.add("text", part.text)

    def _reasoning_details(self, deltas: list[dict[str, Any]]) -> None:
        """Consecutive deltas of one text block are joined, since its signature covers the whole."""
        blocks = self._data.setdefault("reasoning_details", [])
        for delta in deltas:
            last = blocks[-1] if blocks else {}
            if last.get("type") == delta.get("type") == "reasoning.text" and last.get("index") == delta.get("index"):
                text = str(last.pop("text", None) or "")  # with no other reference to it, `+=` need not copy it
                text += str(delta.get("text") or "")
                last.update({key: value for key, value in delta.items() if value}, text=text)
            else:
                blocks.append(delta)

    def _call(self, delta: _CallDelta) -> None:
        provider_id = str(delta.id or "")
        call = self._continued(delta, provider_id) or self._reply.open_call()
        if delta.index is not None:
            self._by_index[delta.index] = call
        call.provider_id = call.provider_id or provider_id
        if delta.extra_content:
            call.provider_data = {"extra_content": lenient.mend_all(delta.extra_content)}
        if function := delta.function:
            call.name = call.name or function.name or ""
            if function.arguments:
                call.arguments.append(lenient.as_text(function.arguments))

    def _continued(self, delta: _CallDelta, provider_id: str) -> PartialCall | None:
        """An index is a key, and may be missing or shared. A new id opens a new call; with neither, a name does."""
        if delta.index is not None:
            call = self._by_index.get(delta.index)
        else:
            call = self._reply.calls[-1] if self._reply.calls else None
        if call is None:
            return None
        if provider_id:
            return call if call.provider_id in ("", provider_id) else None
        named_anew = delta.index is None and call.name and delta.function and delta.function.name
        return None if named_anew else call
