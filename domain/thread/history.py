"""The conversation as a model is sent it.

It grows only at the end, so each request extends the one before and the provider's prefix cache holds. It is a
persistent list, newest first: adding to it copies nothing, and an earlier state is just an earlier list.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias
from uuid import UUID

from msgspec import Struct
from rpds import List

from domain.agents import prompt
from domain.models.requests import Earlier, Image
from domain.thread.events import ToolCall, Version


class UserMessage(Struct, frozen=True, gc=False):
    text: str
    images: tuple[Image, ...] = ()
    version: int = 0
    is_note: bool = False
    memories: tuple[Version, ...] = ()


class AssistantMessage(Struct, frozen=True, gc=False):
    model_id: UUID | None
    """Reasoning and provider data go back only to the model that made them."""
    text: str
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    provider_data: dict[str, Any] | None = None
    version: int = 0


class ToolMessage(Struct, frozen=True, gc=False):
    model_id: UUID | None
    call: ToolCall
    failed: bool
    text: str
    version: int = 0
    memories: tuple[Version, ...] = ()


class Sent(Struct, frozen=True, gc=False):
    """Marks that everything before it went to a model, and where those bytes are on record."""

    model_id: UUID
    conversation: Earlier
    digest: str


Message: TypeAlias = UserMessage | AssistantMessage | ToolMessage
History: TypeAlias = "List[Message | Sent]"


def latest(history: History) -> Message | Sent | None:
    return next(iter(history), None)


def with_user_message(history: History, message: UserMessage) -> History:
    """Strict chat templates demand alternating roles, and what was already sent must not change.

    So user text that would follow an unanswered request or a tool result comes after a stand-in reply.
    """
    if isinstance(latest(history), (Sent, ToolMessage)):
        history = history.push_front(AssistantMessage(None, prompt.NO_REPLY, version=message.version - 1))
    return history.push_front(message)


def since_sent(history: History, model_id: UUID) -> tuple[list[Message], History]:
    """The messages that this model has not been sent, oldest first, and the history before them."""
    unsent: list[Message] = []
    while entry := latest(history):
        if not isinstance(entry, Sent):
            unsent.append(entry)
        elif entry.model_id == model_id:
            break
        history = history.drop_first()
    return unsent[::-1], history


def messages(history: History) -> list[Message]:
    return [entry for entry in history if not isinstance(entry, Sent)][::-1]


def restarted(oldest_first: Iterable[Message]) -> History:
    """A history that extends no earlier request."""
    history: History = List()
    for message in oldest_first:
        history = history.push_front(message)
    return history
