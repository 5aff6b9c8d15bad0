"""Reads Ollama's reply. A reply without streaming is a single line of the same form."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec import Struct, json

from app.models import failures, lenient
from app.models.reply import Reply


class _Function(Struct, gc=False):
    name: str = ""
    arguments: Any = None


class _Call(Struct, gc=False):
    function: _Function
    id: str | None = None


class _Message(Struct, gc=False):
    content: str | None = None
    thinking: str | None = None
    tool_calls: list[_Call] | None = None


class _Line(Struct, gc=False):
    message: _Message | None = None
    done: bool = False
    done_reason: str | None = None
    prompt_eval_count: int | None = None
    prompt_eval_cached_count: int | None = None
    eval_count: int | None = None
    error: Any = None


_LINE = json.Decoder(_Line)


def reader(reply: Reply) -> Callable[[bytes], None]:
    return partial(_read, reply)


def _read(reply: Reply, payload: bytes) -> None:
    line = lenient.decode(_LINE, payload)
    if line.error:
        raise failures.reported(line.error)
    if message := line.message:
        if message.thinking:
            reply.add("reasoning", message.thinking)
        if message.content:
            reply.add("text", message.content)
        for call in message.tool_calls or ():
            arguments = lenient.as_text(call.function.arguments)
            reply.open_call(call.id or "", call.function.name).arguments.append(arguments)
    if line.done:
        reply.count(line.prompt_eval_count, line.eval_count, line.prompt_eval_cached_count)
        reply.end(line.done_reason or "stop")
