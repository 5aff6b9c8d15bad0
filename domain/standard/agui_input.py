"""What an AG-UI client sends: messages, or its answers to interrupts."""

from itertools import takewhile
from typing import Annotated, Any, Literal, NamedTuple
from uuid import UUID

from msgspec import Meta, Struct, ValidationError, convert

from domain.errors import Conflict, Invalid
from domain.standard import conversation as c
from domain.thread.events import RequestClosed, Resolution
from domain.thread.pending import Decision
from domain.thread.runs import MAX_MESSAGE_CHARACTERS
from domain.thread.state import Thread

Name = Annotated[str, Meta(max_length=1000)]
Text = Annotated[str, Meta(max_length=MAX_MESSAGE_CHARACTERS)]

_ROLES: dict[str, Literal["user", "assistant", "system"]] = {
    "user": "user",
    "assistant": "assistant",
    "system": "system",
    "developer": "system",
}
_AGREES: dict[Decision, set[Resolution]] = {
    "answer": {Resolution.ANSWERED},
    "approve": {Resolution.APPROVED},
    "reject": {Resolution.REJECTED, Resolution.EXPIRED, Resolution.WITHDRAWN},
}


class PartSource(Struct, rename="camel"):
    type: str
    value: str
    mime_type: str = ""


class InputPart(Struct):
    type: str
    text: str = ""
    source: PartSource | None = None
    metadata: Any = None


class InputMessage(Struct):
    id: Name
    role: str
    content: str | Annotated[list[InputPart], Meta(max_length=1000)] | dict[str, Any] | None = None

    @property
    def key(self) -> str:
        """The idempotency key of the run that it starts."""
        return f"ag-ui {self.id}"


class ContextEntry(Struct):
    description: str
    value: str


class _Payload(Struct, forbid_unknown_fields=True):
    approved: bool | None = None
    text: Text = ""


class Answer(NamedTuple):
    decision: Decision
    text: str = ""

    def check_same_as(self, closed: RequestClosed) -> None:
        """Sending an answer again is harmless. Changing it is not possible."""
        if closed.resolution not in _AGREES[self.decision] or (self.decision == "answer" and closed.text != self.text):
            raise Conflict("request.closed", f"This request was already closed in another way: {closed.resolution}.")


class ResumeEntry(Struct, rename="camel"):
    interrupt_id: UUID
    status: Literal["resolved", "cancelled"]
    payload: Any = None

    def answer(self) -> Answer:
        if self.status == "cancelled":
            return Answer("reject")
        try:
            payload = convert({"text": self.payload} if isinstance(self.payload, str) else self.payload, _Payload)
        except ValidationError as error:
            raise Invalid("request.invalid", f"A payload must fit its interrupt's responseSchema: {error}") from None
        if payload.approved is None:
            return Answer("answer", payload.text)
        return Answer("approve" if payload.approved else "reject", payload.text)


class RunAgentInput(Struct, rename="camel"):
    """`state` and `forwardedProps` are ignored."""

    thread_id: Name
    run_id: Name
    messages: Annotated[list[InputMessage], Meta(max_length=c.MAX_MESSAGES)] = []
    tools: list[Any] | None = None
    context: Annotated[list[ContextEntry], Meta(max_length=1000)] | None = None
    resume: Annotated[list[ResumeEntry], Meta(max_length=1000)] | None = None

    @property
    def prompt(self) -> InputMessage | None:
        """The user's message that the conversation ends in, if it does."""
        last = next((message for message in reversed(self.messages) if _ROLES.get(message.role) != "system"), None)
        return last if last and last.role == "user" else None

    def conversation(self, thread: Thread | None) -> c.Conversation:
        """Once a thread has messages it is the truth, so only the user's newest ones are read."""
        if self.tools:
            raise c.client_tools_unsupported()
        system = [_said(message) for message in self.messages if _ROLES.get(message.role) == "system"]
        system += [c.Said("system", f"{entry.description}: {entry.value}") for entry in self.context or ()]
        spoken = [message for message in self.messages if message.role in ("user", "assistant")] if self.prompt else []
        if thread and thread.prompts:
            unsent = takewhile(lambda one: one.role == "user" and one.key not in thread.sends, reversed(spoken[:-1]))
            spoken = [*reversed(list(unsent)), *spoken[-1:]]
        return c.conversation_of([*system, *map(_said, spoken)])


def _said(message: InputMessage) -> c.Said:
    content = message.content
    parts = content if isinstance(content, list) else [InputPart("text", content if isinstance(content, str) else "")]
    files = tuple(_file(part) for part in parts if part.type != "text" and message.role == "user")
    return c.Said(_ROLES[message.role], "\n".join(part.text for part in parts if part.type == "text"), files)


def _file(part: InputPart) -> c.InlineFile:
    if not (part.source and part.source.type == "data"):
        raise c.address_unsupported()
    name = part.metadata.get("filename") if isinstance(part.metadata, dict) else None
    return c.inline_file(name if isinstance(name, str) else "", part.source.mime_type, part.source.value)
