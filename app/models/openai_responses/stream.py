"""Reads a Responses reply, streamed or whole."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct, json, to_builtins

from app.models import failures, lenient
from app.models.blocks import BlockKeeper
from app.models.reply import PartialCall, Reply


class _Details(Struct, gc=False):
    cached_tokens: int | None = None
    reason: str | None = None


class _Usage(Struct, gc=False):
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_tokens_details: _Details | None = None


class _Part(Struct, gc=False, omit_defaults=True):
    type: str = ""
    text: str | None = None
    refusal: str | None = None


class _Item(Struct, gc=False, omit_defaults=True):
    type: str = ""
    id: str | None = None
    summary: list[_Part] | None = None
    content: list[_Part] | None = None
    encrypted_content: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: str | None = None


class _Event(Struct, gc=False):
    """An event of a stream, or a whole response."""

    type: str = ""
    output_index: int = 0
    summary_index: int = 0
    delta: Any = None
    item: _Item | None = None
    response: "_Event | None" = None
    code: Any = None
    message: Any = None
    output: list[_Item] | None = None
    status: str | None = None
    incomplete_details: _Details | None = None
    usage: _Usage | None = None
    error: Any = None


_EVENT = json.Decoder(_Event)


def reader(reply: Reply) -> Callable[[bytes], None]:
    return _Reader(reply).read


class _Reader:
    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._blocks = BlockKeeper(reply)
        self._calls: dict[int, PartialCall] = {}

    def read(self, payload: bytes) -> None:
        if payload.strip() == b"[DONE]":  # gateways add it
            return
        event = lenient.decode(_EVENT, payload)
        match event.type.removeprefix("response."):
            case _ if event.delta and isinstance(event.delta, str):
                self._delta(event)
            case "reasoning_summary_part.added" if event.summary_index:
                self._reply.add("reasoning", "\n\n")
            case "output_item.added" | "output_item.done" as step if event.item:
                self._item(event.output_index, event.item, done=step.endswith("done"))
            case "completed" | "incomplete" | "failed" as status if event.response:
                self._end(event.response, status)
            case "" if event.output is not None:
                for index, item in enumerate(event.output):
                    self._whole(index, item)
                self._end(event, event.status or "completed")
            case kind if kind == "error" or event.error:
                raise failures.reported(event.error or {"code": event.code, "message": event.message})

    def _delta(self, event: _Event) -> None:
        match event.type:
            case "response.output_text.delta" | "response.refusal.delta":
                self._blocks.add_text(event.delta)
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self._reply.add("reasoning", event.delta)
            case "response.function_call_arguments.delta" if call := self._calls.get(event.output_index):
                self._reply.signs_of_life += 1
                call.arguments.append(event.delta)

    def _item(self, index: int, item: _Item, *, done: bool) -> None:
        self._reply.signs_of_life += 1
        if item.type == "function_call":
            if index not in self._calls:
                self._calls[index] = self._reply.open_call(item.call_id or "", item.name or "")
            if done and item.arguments:
                self._calls[index].arguments = [item.arguments]
        # An item with neither is only a reference to something that the provider was told not to store.
        elif item.type == "reasoning" and done and (item.encrypted_content or item.content):
            self._blocks.keep({"summary": [], **to_builtins(item)})

    def _whole(self, index: int, item: _Item) -> None:
        texts = [part.text or part.refusal or "" for part in item.summary or item.content or ()]
        if item.type == "message":
            self._blocks.add_text("".join(texts))
        elif item.type == "reasoning":
            self._reply.add("reasoning", "\n\n".join(texts))
        self._item(index, item, done=True)

    def _end(self, response: _Event, status: str) -> None:
        if usage := response.usage:
            cached = usage.input_tokens_details.cached_tokens if usage.input_tokens_details else None
            self._reply.count(usage.input_tokens, usage.output_tokens, cached)
        if response.error:
            raise failures.reported(response.error)
        reason = response.incomplete_details.reason if response.incomplete_details else None
        self._reply.end(reason or ("stop" if status == "completed" else status))
