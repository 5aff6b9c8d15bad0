"""Signed or encrypted blocks of reasoning, which go back unchanged and in their place among text and calls."""

from collections.abc import Iterator

from app.models import lenient
from app.models.adapter import Json
from app.models.reply import Reply
from domain.thread.events import ToolCall
from domain.thread.history import AssistantMessage

_KEY = "blocks"


class BlockKeeper:
    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._characters = 0

    def add_text(self, delta: str) -> None:
        self._characters += len(delta)
        self._reply.add("text", delta)

    def keep(self, block: Json) -> None:
        reply = self._reply
        reply.provider_data = data = reply.provider_data or {_KEY: []}
        data[_KEY].append([self._characters, len(reply.calls), lenient.mend_all(block)])


def in_order(message: AssistantMessage) -> Iterator[str | ToolCall | Json]:
    """The reply as it was made. Providers refuse blank text, and a block that nothing follows."""
    text, calls = message.text, message.tool_calls
    waiting: list[Json] = []
    characters = count = 0
    for end, calls_end, block in (*(message.provider_data or {}).get(_KEY, ()), (len(text), len(calls), {})):
        stretch = text[characters:end]
        if pieces := [*([stretch] if stretch.strip() else ()), *calls[count:calls_end]]:
            yield from (*waiting, *pieces)
            waiting.clear()
        waiting.append(block)
        characters, count = end, calls_end
