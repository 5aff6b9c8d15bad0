"""Sends a recorded request to a model, and reads the reply."""

import asyncio
import math
import ssl
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from uuid import UUID

from aiohttp import ClientResponse, ClientSession, ClientTimeout, DummyCookieJar, TCPConnector
from cachetools import LRUCache
from multidict import CIMultiDict
from yarl import URL

from app.models import failures
from app.models.adapter import ToolSpec
from app.models.endpoint import ADAPTERS, Endpoint, build, headers_for, secrets_of, url_for
from app.models.failures import ModelFailure
from app.models.framing import WholeBody
from app.models.reply import Reply
from app.models.sendable import ORIGIN
from app.outbound import trust
from domain.configuration import Item
from domain.models.profiles import Model
from domain.thread.events import Part

MAX_RESPONSE_BYTES = 128 << 20
_MAX_FETCHED_BYTES = 16 << 20
_MAX_ERROR_BYTES = 64 << 10
_FETCH_TIMEOUT_S = 20
_CONNECT_TIMEOUT_S = 10

Show = Callable[[list[Part]], None]


class Gateway:
    """The failures that it raises hold none of the profile's secrets."""

    def __init__(self, head_id: Callable[[bytes], UUID]) -> None:
        self._head_id = head_id
        self._endpoints: LRUCache[object, Endpoint] = LRUCache(256)
        self._sessions: dict[str | None, ClientSession] = {}
        trust(None)  # it blocks the first time

    def endpoint(self, model: Item[Model], system: str, tools: Sequence[ToolSpec]) -> Endpoint:
        key = model.id, model.version, system, *map(id, tools)  # the endpoint holds the tools, so their ids stay theirs
        if (endpoint := self._endpoints.get(key)) is None:
            endpoint = self._endpoints[key] = build(model, system, tools, self._head_id)
        return endpoint

    async def call(self, endpoint: Endpoint, body: bytes, reply: Reply, show: Show) -> None:
        """Fills `reply`, or raises `ModelFailure`. Cancelling it closes the connection."""
        model = endpoint.model
        if endpoint.tools and not model.tools:
            reply.expect_prompted_calls()
        try:
            await self._exchange(endpoint, body, reply, show)
        except Exception as error:
            if isinstance(error, ModelFailure) or not reply.complete:
                raise _scrubbed(failures.explained(error, begun=reply.signs_of_life > 0), model) from None
        finally:
            if reply.provider_data or reply.calls:
                reply.provider_data = {**(reply.provider_data or {}), ORIGIN: endpoint.origin}
        if rest := reply.open_prompted_calls():
            show(rest)

    async def fetch(
        self, model: Model, path: str, body: bytes | None = None, timeout_s: float = _FETCH_TIMEOUT_S
    ) -> bytes:
        """Gets a document from the model's server, in answer to `body` if there is one, or raises `ModelFailure`."""
        try:
            url, headers = url_for(model, path), headers_for(model, "application/json")
            async with asyncio.timeout(timeout_s), self._request(model, url, headers, body) as response:
                await _require_success(response)
                return await _first_bytes(response, _MAX_FETCHED_BYTES)
        except Exception as error:
            raise _scrubbed(failures.explained(error), model) from None

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _exchange(self, endpoint: Endpoint, body: bytes, reply: Reply, show: Show) -> None:
        model, began = endpoint.model, asyncio.get_running_loop().time()
        latest = began + (model.total_timeout_ms or math.inf) / 1000
        async with (
            asyncio.timeout_at(min(began + model.first_token_timeout_ms / 1000, latest)) as deadline,
            self._request(model, endpoint.url, endpoint.headers, body) as response,
        ):
            await _require_success(response)
            await _read(model, response, reply, show, deadline, latest)

    def _request(
        self, model: Model, url: URL, headers: CIMultiDict[str], body: bytes | None
    ) -> AbstractAsyncContextManager[ClientResponse]:
        """Only the configured address is contacted: no redirect is followed, and no proxy is used."""
        authorities = model.ca_certificate
        if (session := self._sessions.get(authorities)) is None:
            session = self._sessions[authorities] = _session_for(authorities)
        return session.request("POST" if body else "GET", url, headers=headers, data=body, allow_redirects=False)


def _session_for(authorities: str | None) -> ClientSession:
    try:
        context = trust(authorities)
    except ssl.SSLError:
        raise ModelFailure("model.untrusted", "The profile's CA certificate cannot be read.") from None
    return ClientSession(
        connector=TCPConnector(ssl=context, limit=0),
        cookie_jar=DummyCookieJar(),
        timeout=ClientTimeout(connect=_CONNECT_TIMEOUT_S),
        skip_auto_headers=["accept-encoding"],
        auto_decompress=False,
    )


async def _read(
    model: Model, response: ClientResponse, reply: Reply, show: Show, deadline: asyncio.Timeout, latest: float
) -> None:
    adapter = ADAPTERS[model.protocol]
    framing, read = adapter.framing() if model.streaming else WholeBody(), adapter.reader(reply)
    now, idle_s = asyncio.get_running_loop().time, model.idle_timeout_ms / 1000
    size, signs, renew_at, opening = 0, 0, 0.0, b""
    while block := await response.content.readany():
        if size < _MAX_ERROR_BYTES and not signs:
            opening += block
        if (size := size + len(block)) > MAX_RESPONSE_BYTES:
            raise ModelFailure("model.reply_too_long", "The model's reply passed the limit of its size.")
        for payload in framing.feed(block):
            read(payload)
        if reply.signs_of_life != signs:
            signs = reply.signs_of_life
            show(reply.take_parts())
            if now() > renew_at:  # a timer for each token would cost more than reading it
                renew_at = now() + idle_s / 10
                deadline.reschedule(min(renew_at + idle_s, latest))
    for payload in framing.finish():
        read(payload)
    if reply.signs_of_life != signs:
        show(reply.take_parts())
    if not reply.complete:
        is_document = not reply.signs_of_life and opening.lstrip()[:1] in (b"{", b"<")
        raise failures.document(opening) if is_document else failures.disconnected()


async def _require_success(response: ClientResponse) -> None:
    if response.status != 200:
        raise failures.refused(response.status, response.headers, await _first_bytes(response, _MAX_ERROR_BYTES))


async def _first_bytes(response: ClientResponse, limit: int) -> bytes:
    body = bytearray()
    while block := await response.content.readany():
        body += block
        if len(body) > limit:
            break
    return bytes(body)


def _scrubbed(failure: ModelFailure, model: Model) -> ModelFailure:
    failure.message = failure.told(*secrets_of(model))
    return failure
