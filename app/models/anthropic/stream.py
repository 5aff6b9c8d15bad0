"""Reads a Messages reply, streamed or whole."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct, json

from app.models import failures, lenient
from app.models.blocks import BlockKeeper
from app.models.reply import PartialCall, Reply


class _Usage(Struct, gc=False):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Block(Struct, gc=False):
    """A block of content, or a delta of one."""

    type: str = ""
    text: str | None = None
    thinking: str | None = None
    signature: str | None = None
    data: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    partial_json: str | None = None
    stop_reason: str | None = None


class _Event(Struct, gc=False):
    """An event of a stream, or a whole message."""

    type: str = ""
    index: int = 0
    message: "_Event | None" = None
    content_block: _Block | None = None
    delta: _Block | None = None
    content: list[_Block] | None = None
    stop_reason: str | None = None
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
        self._thoughts: dict[int, list[_Block]] = {}
        self._usage = _Usage()

    def read(self, payload: bytes) -> None:
        if payload.strip() == b"[DONE]":  # gateways add it
            return
        event = lenient.decode(_EVENT, payload)
        if usage := (event.message or event).usage:
            self._count(usage)
        if event.error:
            raise failures.reported(event.error)
        match event.type:
            case "content_block_delta" if event.delta:
                self._extend(event.index, event.delta)
            case "content_block_start" if event.content_block:
                self._start(event.index, event.content_block)
            case "content_block_stop":
                self._stop(event.index)
            case "message_delta" if event.delta and event.delta.stop_reason:
                self._reply.end(event.delta.stop_reason)
            case "message_stop":
                self._reply.complete = True
            case "message":
                for index, block in enumerate(event.content or ()):
                    self._start(index, block)
                    self._stop(index)
                self._reply.end(event.stop_reason or "end_turn")

    def _start(self, index: int, block: _Block) -> None:
        if block.type == "tool_use":
            call = self._calls[index] = self._reply.open_call(block.id or "", block.name or "")
            if block.input:
                call.arguments.append(lenient.as_text(block.input))
        elif block.type == "thinking":
            self._thoughts[index] = []
        elif block.type == "redacted_thinking":
            self._blocks.keep({"type": block.type, "data": block.data})
        self._extend(index, block)

    def _extend(self, index: int, delta: _Block) -> None:
        self._reply.signs_of_life += 1
        if delta.text:
            self._blocks.add_text(delta.text)
        if delta.thinking:
            self._reply.add("reasoning", delta.thinking)
        if index in self._thoughts:
            self._thoughts[index].append(delta)
        if delta.partial_json and index in self._calls:
            self._calls[index].arguments.append(delta.partial_json)

    def _stop(self, index: int) -> None:
        if deltas := self._thoughts.pop(index, None):
            thinking = "".join(delta.thinking or "" for delta in deltas)
            signature = "".join(delta.signature or "" for delta in deltas)
            self._blocks.keep({"type": "thinking", "thinking": thinking, "signature": signature})

    def _count(self, usage: _Usage) -> None:
        """A later count replaces an earlier one. Tokens read from the cache or written to it are counted apart."""
        total = self._usage
        for name in usage.__struct_fields__:
            if (tokens := getattr(usage, name)) is not None:
                setattr(total, name, tokens)
        cached = (total.cache_read_input_tokens or 0) + (total.cache_creation_input_tokens or 0)
        read = None if total.input_tokens is None else total.input_tokens + cached
        self._reply.count(read, total.output_tokens, total.cache_read_input_tokens)
