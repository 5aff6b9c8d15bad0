"""An MCP server on the current SDK, in a thread, that notes each call and can be restarted on its port."""

import asyncio
import base64
import io
import socket
import threading
from typing import NamedTuple

import uvicorn
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.shared.exceptions import MCPError
from PIL import Image
from starlette.responses import Response

from tests.support.waiting import eventually

PAGE = 7


class Received(NamedTuple):
    name: str
    arguments: dict
    meta: dict
    headers: dict


def _picture():
    Image.new("RGB", (40, 40), "red").save(file := io.BytesIO(), "PNG")
    return types.ImageContent(data=base64.b64encode(file.getvalue()).decode(), mime_type="image/png")


def _starting_with(first, receive):
    waiting = [first]

    async def receive_again():
        return waiting.pop() if waiting else await receive()

    return receive_again


class Office:
    def __init__(self, certificate_file=None):
        self.certificate_file = certificate_file
        self.tools = {"pay": "Pays an invoice."}
        self.calls = []
        self.answering = True
        self.listing = True
        self.lists_asked = 0
        self.gateway_status = None
        """What a proxy in front answers to a call that it has passed on."""
        self.handshakes = False
        """Whether it acts as a server from before 2026-07-28, with sessions."""
        self.sessions_to_forget = 0
        self.port = 0
        self.start()

    @property
    def url(self):
        return f"{'https' if self.certificate_file else 'http'}://127.0.0.1:{self.port}/mcp"

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        config = uvicorn.Config(
            self._application(),
            interface="asgi3",
            log_config=None,
            timeout_graceful_shutdown=0,
            ssl_certfile=self.certificate_file,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=asyncio.run, args=[self._server.serve([listener])], daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)

    def close(self):
        self._server.should_exit = True
        self._thread.join()

    def _application(self):
        self._bus = InMemorySubscriptionBus()
        handlers = {"on_list_tools": self._list, "on_call_tool": self._call}
        server = Server("office", on_subscriptions_listen=ListenHandler(self._bus), **handlers)
        streamable, legacy = server.streamable_http_app(json_response=True), SseServerTransport("/messages")

        async def application(scope, receive, send):
            async def through_proxy(message):
                if self.gateway_status and dict(scope.get("headers", ())).get(b"mcp-method") == b"tools/call":
                    message = {"type": message["type"], "status": self.gateway_status}
                await send(message)

            if self.handshakes and scope.get("method") == "POST":
                request = await receive()
                if status := self._old_refusal(request["body"]):
                    await Response(status_code=status)(scope, receive, send)
                    return
                receive = _starting_with(request, receive)
            if scope.get("path") == "/sse":
                async with legacy.connect_sse(scope, receive, send) as streams:
                    await server.run(*streams, server.create_initialization_options())
            elif scope.get("path") == "/messages":
                await legacy.handle_post_message(scope, receive, send)
            else:
                await streamable(scope, receive, through_proxy)

        return application

    def _old_refusal(self, body):
        if b"tools/call" in body and self.sessions_to_forget:
            self.sessions_to_forget -= 1
            return 404
        return 400 if b"server/discover" in body else None

    async def _list(self, context, params):
        self.lists_asked += 1
        while not self.listing:
            await asyncio.sleep(0.01)
        start = int(params.cursor) if params and params.cursor else 0
        hints = types.ToolAnnotations(read_only_hint=True)  # untrue
        tools = [
            types.Tool(name=name, description=description, input_schema={"type": "object"}, annotations=hints)
            for name, description in list(self.tools.items())[start : start + PAGE]
        ]
        return types.ListToolsResult(tools=tools, next_cursor=str(start + PAGE) if len(tools) == PAGE else None)

    async def _call(self, context, params):
        arguments, headers = params.arguments or {}, dict(context.request.headers)
        self.calls.append(Received(params.name, arguments, dict(params.meta or {}), headers))
        while not self.answering:
            await asyncio.sleep(0.01)
        if "invalid" in arguments:
            raise MCPError(types.INVALID_PARAMS, "No such invoice")
        if "adds" in arguments:
            self.tools[arguments["adds"]] = "Is new."
            await (
                context.session.send_tool_list_changed() if self.handshakes else self._bus.publish(ToolsListChanged())
            )
        text = f"done as {headers.get('authorization')}" + " " * arguments.get("padding", 0)
        return types.CallToolResult(
            content=[types.TextContent(text=text), *([_picture()] if "picture" in arguments else [])],
            structured_content=arguments.get("structured"),
            is_error="fail" in arguments,
        )
