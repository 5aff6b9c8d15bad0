"""Tries a profile with a few small requests, and says what works and what is wrong."""

import struct
import zlib
from base64 import b64encode
from collections.abc import Sequence
from typing import Literal, NamedTuple
from uuid import uuid4

from msgspec import Struct
from msgspec.structs import replace

from app.models import failures
from app.models.adapter import ToolSpec
from app.models.failures import ModelFailure
from app.models.gateway import Gateway
from app.models.listing import OfferedModel, offered
from app.models.reply import Reply
from domain.configuration import Item
from domain.events import Code
from domain.models.profiles import Model
from domain.models.requests import Image, expanded
from domain.thread.events import Part, Usage, text_and_reasoning
from domain.thread.history import AssistantMessage, Message, ToolMessage, UserMessage

Subject = Literal["reply", "streaming", "usage", "reasoning", "tools", "images", "window"]

_TIMEOUT_MS = 120_000
_SYSTEM = "You are a helpful assistant. Answer briefly."
_GREETING = UserMessage("Say hello.")
_PICTURE = Image(Code("probe"), Code("image/png"))
_WEATHER = ToolSpec(
    "get_weather",
    "Get the current weather in a city.",
    {"type": "object", "properties": {"city": {"type": "string", "description": "The city"}}, "required": ["city"]},
)


class Check(Struct, frozen=True):
    subject: Subject
    status: Literal["ok", "warning", "failed"]
    code: str | None = None
    detail: str = ""


class _Answer(NamedTuple):
    message: AssistantMessage
    usage: Usage


async def probe(gateway: Gateway, model: Model) -> list[Check]:
    """If the model does not reply at all, that is the only check."""
    bounded = replace(model, total_timeout_ms=model.total_timeout_ms or _TIMEOUT_MS)
    return await _Probe(gateway, bounded).run()


class _Probe:
    def __init__(self, gateway: Gateway, model: Model) -> None:
        self._gateway = gateway
        self._model = model
        self._item = Item(uuid4(), 1, model)

    async def run(self) -> list[Check]:
        try:
            answer = await self.ask([_GREETING])
        except ModelFailure as failure:
            return [await self._diagnose(failure)]
        checks = [Check("reply", "ok"), _usage(answer.usage), *_reasoning(self._model, answer.message)]
        checks.append(await self._tools())
        if self._model.images:
            checks.append(await self._images())
        return [*checks, _window(self._model, await self._offered())]

    async def ask(self, messages: Sequence[Message], tools: Sequence[ToolSpec] = ()) -> _Answer:
        endpoint, reply, parts = self._gateway.endpoint(self._item, _SYSTEM, tools), Reply(), list[Part]()
        envelope = endpoint.envelope
        body = expanded(envelope.head + envelope.encode(messages) + envelope.tail, {_PICTURE.blob: _red_square()})
        await self._gateway.call(endpoint, body, reply, parts.extend)
        text, reasoning = text_and_reasoning(parts + reply.take_parts(last=True), reply.thought_aloud)
        if not (text.strip() or reply.calls):
            raise failures.empty(truncated=reply.truncated)
        message = AssistantMessage(self._item.id, text, reasoning, reply.tool_calls(), reply.provider_data)
        return _Answer(message, reply.usage)

    async def _diagnose(self, failure: ModelFailure) -> Check:
        if failure.code not in ("model.refused", "model.bad_reply") or failure.transient:
            return _failed("reply", failure)
        if self._model.streaming and await self._replies_without_streaming():
            return Check(
                "streaming", "failed", "probe.no_streaming", "It replies only without streaming: turn that off."
            )
        names = [offer.model.removesuffix(":latest") for offer in await self._offered()]  # Ollama implies that tag
        if names and self._model.model.removesuffix(":latest") not in names:
            return _failed("reply", failure, f"The server does not list this model, but: {', '.join(names[:20])}.")
        if failure.status == 404 and not names:
            end = "ends in /v1" if self._model.protocol.startswith("openai") else "has no path"
            return _failed("reply", failure, f"Check the address: for this protocol it usually {end}.")
        return _failed("reply", failure)

    async def _replies_without_streaming(self) -> bool:
        try:
            await _Probe(self._gateway, replace(self._model, streaming=False)).ask([_GREETING])
        except ModelFailure:
            return False
        return True

    async def _tools(self) -> Check:
        """A whole round trip, since some servers make a call and then refuse to take it back."""
        advice = (
            "Enable tool calls on the server, or turn off native tools in the profile." if self._model.tools else ""
        )
        question = UserMessage("What is the weather in Paris? Use the tool.")
        try:
            asked = (await self.ask([question], [_WEATHER])).message
        except ModelFailure as failure:
            return _failed("tools", failure, advice)
        if not any(call.name == _WEATHER.name and not call.flaw for call in asked.tool_calls):
            return Check("tools", "failed", "probe.no_tool_call", f"The model did not call the tool. {advice}".strip())
        results = [ToolMessage(self._item.id, call, False, "Sunny, 21 degrees.") for call in asked.tool_calls]
        try:
            await self.ask([question, asked, *results], [_WEATHER])
        except ModelFailure as failure:
            return _failed("tools", failure, "The model called the tool, and failed when it was given the result.")
        return Check("tools", "ok")

    async def _images(self) -> Check:
        try:
            answer = await self.ask([UserMessage("What colour is this picture? Answer in English.", (_PICTURE,))])
        except ModelFailure as failure:
            return _failed("images", failure, "If the model cannot see, turn off images in the profile.")
        if "red" not in answer.message.text.lower():
            return Check("images", "warning", "probe.picture_unseen", "The model did not name a picture's colour.")
        return Check("images", "ok")

    async def _offered(self) -> list[OfferedModel]:
        try:
            return await offered(self._gateway, self._model)
        except ModelFailure:  # many gateways have no list
            return []


def _failed(subject: Subject, failure: ModelFailure, advice: str = "") -> Check:
    return Check(subject, "failed", failure.code, f"{failure.message}\n{advice}".strip())


def _usage(usage: Usage) -> Check:
    if usage.input_tokens is None or usage.output_tokens is None:
        return Check("usage", "warning", "probe.no_usage", "The server does not report how many tokens it used.")
    return Check("usage", "ok")


def _reasoning(model: Model, message: AssistantMessage) -> list[Check]:
    if message.reasoning.strip() and model.reasoning is False:
        return [Check("reasoning", "warning", "probe.still_reasons", "The model reasons although that is turned off.")]
    if message.reasoning.strip():
        return [Check("reasoning", "ok")]
    if model.reasoning:
        return [Check("reasoning", "warning", "probe.no_reasoning", "The model showed no reasoning for a greeting.")]
    return []


def _window(model: Model, offers: list[OfferedModel]) -> Check:
    served = next((offer.context_window for offer in offers if offer.model == model.model), None)
    if served and served < model.window:
        detail = f"The server's window is {served} tokens, less than the profile's {model.window}."
        return Check("window", "warning", "probe.window_too_large", detail)
    if not model.context_window:
        detail = f"No window is set, so {model.window} tokens are assumed."
        if served:
            detail += f" The server has {served}."
        return Check("window", "warning", "probe.no_window", detail)
    return Check("window", "ok")


def _red_square(side: int = 64) -> bytes:
    """A PNG, in base64."""
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress((b"\0" + b"\xff\0\0" * side) * side), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
