"""One session with a server. The SDK must be entered and left in one task, so each has a task of its own."""

import asyncio
import contextlib
import os
import ssl
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from importlib.metadata import version
from typing import Any, cast

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError, SessionNotFoundError
from msgspec import json

from app.outbound import trust
from app.tasks import Tasks
from app.tools.mcp import bodies, content
from app.tools.mcp.bodies import MAX_MESSAGE_BYTES
from app.tools.mcp.replies import Reply, SessionLost, Unreachable
from app.tools.tool import NoAnswer
from domain.tools.mcp_servers import McpServer
from domain.tools.mcp_tools import MAX_DEFINITION_BYTES, MAX_TOOLS, RESOURCES, Definition

LIST_TIMEOUT_S = 10
_CLOSE_TIMEOUT_S = 10
_MAX_PAGES = 500
_INCONCLUSIVE = {
    types.CONNECTION_CLOSED,
    types.REQUEST_TIMEOUT,
    # The SDK also gives these for a proxy's error page, and for an answer that it cannot read.
    types.INTERNAL_ERROR,
    types.INVALID_REQUEST,
    types.PARSE_ERROR,
}
_IDENTITY = types.Implementation(name="lobster", version=version("lobster"))


class Connection:
    def __init__(
        self,
        tasks: Tasks,
        server: McpServer,
        credential: str | None,
        command: Sequence[str],
        on_change: Callable[[], None] | None,
    ) -> None:
        self.server = server
        self.protocol_version: str | None = None
        self._headers = server.headers_with(credential)
        self._command = command
        self._on_change = on_change
        self._client: Client | None = None
        self._failure: BaseException | None = None
        self._status = 200
        self._users = 0
        self._retired = False
        self._settled = asyncio.Event()
        self._unused = asyncio.Event()
        self._task = tasks.spawn(self._own())

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            self._close_if_unused()

    def retire(self) -> None:
        """It closes once the calls that are under way have ended."""
        self._retired = True
        self._close_if_unused()

    async def definitions(self) -> tuple[Definition, ...]:
        try:
            async with asyncio.timeout(LIST_TIMEOUT_S):
                await self._settled.wait()
                if self._client:
                    return await _list_all(self._client)
        except Unreachable:
            raise
        except Exception as error:
            raise Unreachable(self._explain(self._failure or error)) from None
        raise Unreachable(self._explain(self._failure))

    async def call(self, definition: Definition, arguments: dict[str, Any], meta: dict[str, str]) -> Reply:
        """Sends it once. Raises `NoAnswer` unless the server clearly says what became of it."""
        if self._client is None:
            raise SessionLost
        try:
            send = _read_resource if definition.kind == "resources" else _call_tool
            return await send(self._client, definition.name, arguments, cast(types.RequestParamsMeta, meta))
        except SessionNotFoundError:
            raise SessionLost from None
        except Exception as error:
            if isinstance(error, MCPError) and error.code not in _INCONCLUSIVE:
                return Reply([f"The server refused: {error.message}"], failed=True)
            raise NoAnswer(self._explain(error)) from None

    def _close_if_unused(self) -> None:
        if self._retired and not self._users and not self._unused.is_set():
            self._unused.set()
            asyncio.get_running_loop().call_later(_CLOSE_TIMEOUT_S if self._client else 0, self._task.cancel)

    async def _own(self) -> None:
        try:
            async with (
                self._transport() as transport,
                Client(
                    transport,
                    mode="legacy" if self.server.legacy_sse else "auto",
                    client_info=_IDENTITY,
                    message_handler=self._hear,
                    cache=None,
                    validate_tool_results=False,  # by then the effect has happened
                ) as client,
                asyncio.TaskGroup() as group,
            ):
                self._client, self.protocol_version = client, client.protocol_version
                self._settled.set()
                listening = group.create_task(self._listen(client))
                await self._unused.wait()
                listening.cancel()
        except Exception as error:
            self._failure = error
        finally:
            self._client = None
            self._settled.set()

    @contextlib.asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        url = self.server.url
        if url is None:
            with open(os.devnull, "w") as silence:  # noqa: ASYNC230, PTH123 - what it prints may quote people's text
                program, *arguments = self._command
                yield stdio_client(StdioServerParameters(command=program, args=arguments), silence)
            return
        http = await asyncio.to_thread(self._http_client)  # it reads the certificates
        if self.server.legacy_sse:
            yield sse_client(url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=MAX_MESSAGE_BYTES)
            return
        async with http:
            yield streamable_http_client(
                url, http_client=http, max_sse_event_size=MAX_MESSAGE_BYTES, keep_open_on_network_error=True
            )

    def _http_client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers=bodies.UNCOMPRESSED | self._headers,
            verify=trust(self.server.ca_certificate),
            timeout=httpx2.Timeout(None, connect=LIST_TIMEOUT_S),
            limits=httpx2.Limits(max_connections=None),
            trust_env=False,
            event_hooks={"response": [self._note_status, bodies.limit]},
        )

    async def _note_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST" or self.server.legacy_sse:
            self._status = response.status_code

    async def _hear(self, message: object) -> None:
        if self._on_change and isinstance(message, types.ToolListChangedNotification):
            self._on_change()

    async def _listen(self, client: Client) -> None:
        """Newer servers tell of changes only when asked. Without this, the next check finds them."""
        if self._on_change and (tools := client.server_capabilities.tools) and tools.list_changed:
            with contextlib.suppress(Exception):
                async with client.listen(tools_list_changed=True) as changes:
                    async for _ in changes:
                        self._on_change()

    def _explain(self, error: BaseException | None) -> str:
        """In our own words, since the SDK's may quote an address or a header."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        cause = error.__cause__ if isinstance(error, MCPError) and error.__cause__ else error
        if isinstance(cause, bodies.RefusedBody):
            return str(cause)
        if isinstance(cause, TimeoutError | httpx2.TimeoutException):
            return "The server did not answer in time."
        if isinstance(cause, ssl.SSLError) or "CERTIFICATE_VERIFY_FAILED" in str(cause):
            return "The server's certificate is not trusted."
        if isinstance(cause, httpx2.ConnectError | OSError):
            return "The command could not be started." if self._command else "The server could not be reached."
        if self._status in (401, 403):
            return f"The server refused the credentials (HTTP {self._status})."
        if self._status >= 300:
            return f"The server answered with HTTP {self._status}."
        if isinstance(error, MCPError) and error.code != types.CONNECTION_CLOSED:
            return f"The server gave no usable answer (MCP error {error.code})."
        return "The connection to the server broke."


async def _list_all(client: Client) -> tuple[Definition, ...]:
    found = {RESOURCES.key: RESOURCES} if client.server_capabilities.resources else {}
    cursor, size = None, 0
    for _ in range(_MAX_PAGES if client.server_capabilities.tools else 0):
        page = await client.list_tools(cursor=cursor)
        definitions = [content.definition_of(tool) for tool in page.tools]
        found |= {definition.key: definition for definition in definitions}
        size += len(json.encode(definitions))
        if len(found) > MAX_TOOLS or size > MAX_DEFINITION_BYTES:
            raise Unreachable(f"The server lists more than {MAX_TOOLS:,} tools, or {MAX_DEFINITION_BYTES >> 20} MB.")
        if not (cursor := page.next_cursor):
            break
    if cursor:
        raise Unreachable(f"The server's list of tools has more than {_MAX_PAGES} pages.")
    return tuple(found[key] for key in sorted(found))


async def _call_tool(client: Client, name: str, arguments: dict[str, Any], meta: types.RequestParamsMeta) -> Reply:
    # `Client.call_tool` would send the call again by itself in some cases.
    result = await client.session.call_tool(name, arguments, meta=meta, allow_input_required=True)
    if isinstance(result, types.CallToolResult):
        return content.reply_of(result)
    return Reply(["The server wants to ask the person something first, which is not supported."], failed=True)


async def _read_resource(client: Client, _: str, arguments: dict[str, Any], meta: types.RequestParamsMeta) -> Reply:
    if uri := arguments.get("uri"):
        return Reply([content.resource_part(one) for one in (await client.read_resource(str(uri), meta=meta)).contents])
    cursor = str(arguments["cursor"]) if arguments.get("cursor") else None
    page = await client.list_resources(cursor=cursor, meta=meta)
    lines = [content.resource_line(one.uri, one.name, one.description) for one in page.resources]
    if not cursor:
        with contextlib.suppress(MCPError):  # not every server has templates
            templates = (await client.list_resource_templates(meta=meta)).resource_templates
            lines += [content.resource_line(one.uri_template, one.name, one.description) for one in templates]
    return Reply([*lines, f"[There are more: cursor={page.next_cursor}]"] if page.next_cursor else [*lines])
