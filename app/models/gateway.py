"""Sends a recorded request to a model, and reads the streamed reply."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple
from uuid import UUID

import httpx
from cachetools import LRUCache
from httpx_aiohttp import AiohttpTransport

from app.models import failures, openai
from app.models.adapter import Adapter, ToolSpec
from app.models.failures import ModelFailure
from app.models.framing import ServerSentEvents
from app.models.reply import Reply
from domain.configuration import Item
from domain.models import Model
from domain.thread.composition import Envelope
from domain.thread.events import Part

ADAPTERS: dict[str, Adapter] = {"openai": openai}

MAX_RESPONSE_BYTES = 128 << 20
_MAX_ERROR_BYTES = 64 << 10
_HEADERS = {"content-type": "application/json", "accept": "text/event-stream", "user-agent": "Lobster"}
_EXTENSIONS = {"timeout": {"connect": 10.0}}


class Endpoint(NamedTuple):
    """All that stays the same from one request to the next."""

    model: Model
    envelope: Envelope
    url: httpx.URL
    headers: httpx.Headers


class Gateway:
    def __init__(self, head_id: Callable[[bytes], UUID]) -> None:
        self._head_id = head_id
        self._endpoints: LRUCache[object, Endpoint] = LRUCache(256)
        # The bare transport follows no redirect and uses no proxy: only the configured address is contacted.
        self._transport = AiohttpTransport(limits=httpx.Limits(max_connections=None, keepalive_expiry=15))

    def endpoint(self, model: Item[Model], system: str, tools: Sequence[ToolSpec]) -> Endpoint:
        key = model.id, model.version, system, *map(id, tools)
        if (endpoint := self._endpoints.get(key)) is None:
            adapter = ADAPTERS[model.value.protocol]
            head, tail = adapter.frame(model.value, system, tools)
            encode = partial(adapter.encode, model)
            envelope = Envelope(model.id, model.version, self._head_id(head), head, tail, encode)
            url, headers = adapter.address(model.value)
            endpoint = Endpoint(model.value, envelope, httpx.URL(url), httpx.Headers(_HEADERS | headers))
            self._endpoints[key] = endpoint
        return endpoint

    async def call(self, endpoint: Endpoint, body: bytes, reply: Reply, show: Callable[[list[Part]], None]) -> None:
        """Fills `reply`, or raises `ModelFailure`. Cancelling it closes the connection."""
        request = httpx.Request("POST", endpoint.url, headers=endpoint.headers, content=body, extensions=_EXTENSIONS)
        try:
            async with asyncio.timeout(endpoint.model.first_token_timeout_ms / 1000) as deadline:
                response = await self._transport.handle_async_request(request)
                try:
                    await _read(endpoint.model, response, reply, show, deadline)
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            if not reply.complete:
                raise ModelFailure("model.timeout", "The model did not answer in time.") from None
        except Exception as error:
            if isinstance(error, ModelFailure):
                raise
            if not reply.complete:
                raise _broken(error, begun=reply.signs_of_life > 0) from error

    async def close(self) -> None:
        await self._transport.aclose()


async def _read(
    model: Model,
    response: httpx.Response,
    reply: Reply,
    show: Callable[[list[Part]], None],
    deadline: asyncio.Timeout,
) -> None:
    assert isinstance(response.stream, httpx.AsyncByteStream)
    if response.status_code != 200:
        body = b""
        async for block in response.stream:
            if len(body := body + block) > _MAX_ERROR_BYTES:
                break
        raise failures.refused(response.status_code, body)
    events, read = ServerSentEvents(), ADAPTERS[model.protocol].reader(reply)
    now, idle_s = asyncio.get_running_loop().time, model.idle_timeout_ms / 1000
    size, signs, renew_at, opening = 0, 0, 0.0, b""
    async for block in response.stream:
        opening = opening or block
        if (size := size + len(block)) > MAX_RESPONSE_BYTES:
            raise ModelFailure("model.reply_too_long", "The model's reply passed the limit of its size.")
        for payload in events.feed(block):
            read(payload)
        if reply.signs_of_life != signs:
            signs = reply.signs_of_life
            show(reply.take_parts())
            if now() > renew_at:  # a timer for each token would cost more than reading it
                renew_at = now() + idle_s / 10
                deadline.reschedule(renew_at + idle_s)
    for payload in events.finish():
        read(payload)
    if reply.complete:
        return
    if opening.lstrip()[:1] in (b"{", b"<"):
        said = opening.decode(errors="replace").strip()
        raise ModelFailure("model.bad_reply", f"The address did not answer with a model's stream, but with: {said}")
    raise ModelFailure("model.disconnected", "The model's reply broke off.", transient=True)


def _broken(error: Exception, *, begun: bool) -> ModelFailure:
    if isinstance(error, ValueError):
        return ModelFailure("model.bad_reply", "The model's server sent something that is not a valid reply.")
    if begun:
        return ModelFailure("model.disconnected", "The model's reply broke off.", transient=True)
    # Transient, since llama.cpp drops a kept-alive connection after a stream.
    return ModelFailure("model.unreachable", f"The model's server cannot be reached: {error}", transient=True)
