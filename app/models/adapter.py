"""What an adapter for one wire protocol provides."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from app.models.reply import Reply
from domain.configuration import Item
from domain.models import Model
from domain.thread.history import Message


class ToolSpec(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]


class Adapter(Protocol):
    def address(self, model: Model) -> tuple[str, dict[str, str]]:
        """The URL and the headers."""

    def frame(self, model: Model, system: str, tools: Sequence[ToolSpec]) -> tuple[bytes, bytes]:
        """The body before the messages, and after them."""

    def encode(self, model: Item[Model], messages: Sequence[Message]) -> bytes:
        """The messages, with commas between. A stretch that starts with a reply must not depend on the rest."""

    def reader(self, reply: Reply) -> Callable[[bytes], None]:
        """A function that reads each payload of the stream into `reply`, or raises `ModelFailure`."""
