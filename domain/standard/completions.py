"""OpenAI's chat completions: a request as a conversation, and frames as the deltas of one message."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from domain.errors import Invalid
from domain.standard import conversation as c
from domain.standard.outcome import Outcome
from domain.thread.events import CallStatus, ExitReason, Usage
from domain.thread.frames import Frame

_FIELDS = {"assistant_text": "content", "reasoning_text": "reasoning_content"}
_APPROVAL = "需要批准，请在 Lobster 中打开此对话处理。 / This needs approval. Open this thread in Lobster to decide."


class ImageUrl(Struct):
    url: str


class FileData(Struct):
    file_data: str = ""
    filename: str = ""


class ChatPart(Struct):
    type: str
    text: str = ""
    image_url: ImageUrl | None = None
    file: FileData | None = None


class ChatMessage(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | Annotated[list[ChatPart], Meta(max_length=1000)] | None = None
    tool_calls: list[Any] | None = None


class StreamOptions(Struct):
    include_usage: bool | None = None


class ResponseFormat(Struct):
    type: str


class ChatRequest(Struct):
    """Other options, such as `temperature`, are ignored: the model's profile decides them."""

    model: str
    messages: Annotated[list[ChatMessage], Meta(min_length=1, max_length=c.MAX_MESSAGES)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: int | None = None
    tools: list[Any] | None = None
    functions: list[Any] | None = None
    response_format: ResponseFormat | None = None
    logprobs: bool | None = None
    modalities: list[str] | None = None

    def conversation(self) -> c.Conversation:
        if self.tools or self.functions:
            raise c.client_tools_unsupported()
        if self.n not in (None, 1):
            raise c.unsupported("`n` other than 1", "Send a request for each reply.")
        if self.response_format and self.response_format.type != "text":
            raise c.unsupported("`response_format`", "Ask for the format in the message.")
        if self.logprobs or set(self.modalities or ()) - {"text"}:
            raise c.unsupported("`logprobs` or audio", "Leave the option out.")
        return c.conversation_of([_said(message) for message in self.messages])


class Completion:
    """All that the agent says in its turns is one message. Its tool calls are its own, and are left out."""

    def __init__(self) -> None:
        self.outcome = Outcome()
        self._said: dict[str, list[str]] = {}
        self._sources: dict[str, object] = {}
        self._truncated = False

    def deltas(self, frames: Iterable[Frame]) -> list[dict[str, str]]:
        deltas = []
        for _, event, data in filter(self.outcome.takes, frames):
            if event in _FIELDS:
                self._truncated = False
                deltas.append(self._add(_FIELDS[event], data["message_id"], data["delta"]))
            elif event == "pending_request":
                deltas.append(self._add("content", data["id"], _asking(data)))
            elif event == "message_amended":
                self._truncated = data["status"] is CallStatus.TRUNCATED
        return deltas

    @property
    def message(self) -> dict[str, str]:
        return {"role": "assistant", "content": ""} | {field: "".join(parts) for field, parts in self._said.items()}

    @property
    def finish_reason(self) -> str:
        whole = self.outcome.exit_reason in (ExitReason.NORMAL, ExitReason.PENDING, ExitReason.CANCELLED)
        return "stop" if whole and not self._truncated else "length"

    def _add(self, field: str, source: object, text: str) -> dict[str, str]:
        if self._sources.get(field, source) != source:
            text = "\n\n" + text
        self._sources[field] = source
        self._said.setdefault(field, []).append(text)
        return {field: text}


def total_usage(calls: Iterable[Usage]) -> dict[str, Any]:
    read = written = cached = 0
    for call in calls:
        read += call.input_tokens or 0
        written += call.output_tokens or 0
        cached += call.cached_tokens or 0
    counts = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return counts | {"prompt_tokens_details": {"cached_tokens": cached}}


def error_body(status: int, code: str, message: str) -> dict[str, Any]:
    kinds = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
    kind = kinds.get(status, "server_error" if status >= 500 else "invalid_request_error")
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def _asking(request: dict[str, Any]) -> str:
    if request["kind"] == "question":
        return "\n- ".join([request["prompt"], *request["choices"]])
    return f"{request['prompt'] or request['tool']}\n\n{_APPROVAL}"


def _said(message: ChatMessage) -> c.Said:
    role, content = message.role, message.content or ""
    if role == "tool" or role == "function" or message.tool_calls:
        raise c.client_tools_unsupported()
    parts = [ChatPart("text", content)] if isinstance(content, str) else content
    files = tuple(_file(part) for part in parts if part.type != "text")
    if files and role != "user":
        raise Invalid("request.invalid", "Only the user's messages can hold files.")
    text = "\n".join(part.text for part in parts if part.type == "text")
    return c.Said("system" if role == "developer" else role, text, files)


def _file(part: ChatPart) -> c.InlineFile:
    url = part.image_url.url if part.image_url else part.file.file_data if part.file else ""
    if not (url or part.file):
        raise c.unsupported("this type of content", "Send `text`, `image_url` or `file`.")
    name = part.file.filename if part.file else ""
    if name and url and ":" not in url:  # base64 alone, as the `openai` package describes it
        return c.InlineFile(name, url)
    head, marker, data = url.partition(";base64,")
    if not (marker and head.startswith("data:")):
        raise c.address_unsupported()
    return c.inline_file(name, head.removeprefix("data:"), data)
