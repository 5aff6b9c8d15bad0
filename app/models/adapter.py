"""What an adapter for one wire protocol provides."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from app.models.framing import Framing, ServerSentEvents
from app.models.reply import Reply
from domain.models.profiles import Model
from domain.thread.history import Message

Json: TypeAlias = dict[str, Any]


class ToolSpec(NamedTuple):
    name: str
    description: str
    parameters: Json


def bearer(model: Model) -> dict[str, str]:
    return {"authorization": f"Bearer {model.api_key.strip()}"} if model.api_key else {}


class Adapter(NamedTuple):
    chat_path: str
    list_path: str
    fields: Callable[[Model, str, Sequence[ToolSpec]], Json]
    """The body for a system text and tools. Its last field is the list that the messages are added to."""
    encode: Callable[[Model, Sequence[Message]], list[Json]]
    """Takes `sendable` messages. A stretch that starts with a reply must not depend on the rest."""
    reader: Callable[[Reply], Callable[[bytes], None]]
    """Makes a function that reads each payload into the reply, or raises `ModelFailure`."""
    headers: Callable[[Model], dict[str, str]] = bearer
    framing: Callable[[], Framing] = ServerSentEvents
    user_may_follow_tool: bool = False
    bound_to_head: bool = False
    """Whether opaque data is valid only behind the system text and the tools that it was made with."""
