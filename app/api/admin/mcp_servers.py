"""MCP servers, for administrators: their settings, their health, and the review of their tools."""

from typing import Annotated, Any, Literal
from uuid import UUID

from litestar import get, post
from msgspec import Meta, Struct

from app.api.configuration import Resource, with_secrets
from app.api.http.call import Call, needs
from app.api.http.router import Router
from app.tools.mcp.link import Health
from domain.configuration import Item
from domain.errors import Conflict, Invalid
from domain.identity.permissions import Permission
from domain.tools.mcp_servers import McpServer
from domain.tools.mcp_tools import MAX_TOOLS, Definition, McpToolset
from projections.tables import Page

_READ, _WRITE = needs(Permission.MCP_SERVER_READ), needs(Permission.MCP_SERVER_WRITE)


class DiscoveredTool(Struct):
    name: str
    """As the model and /admin/tools know it."""
    status: Literal["reviewed", "changed", "new"]
    """Only a reviewed tool is offered."""
    digest: str
    definition: Definition
    reviewed_as: Definition | None
    """What a changed tool was before."""


class Review(Struct, forbid_unknown_fields=True):
    digests: Annotated[frozenset[str], Meta(min_length=1, max_length=MAX_TOOLS)]


class _Servers(Resource[McpServer]):
    """A save waits for a check. If that gives the server's first list, its tools work as soon as it is answered."""

    async def create(self, call: Call, value: McpServer) -> Item[McpServer]:
        _require_allowed(call, value.command)
        return await _checked(call, await super().create(call, value), accept=True)

    async def update(self, call: Call, item_id: UUID, fields: dict[str, Any], version: int | None) -> Item[McpServer]:
        _require_allowed(call, fields.get("command"))
        await call.node.catalogue.refresh()
        never_listed = not call.node.mcp.toolset(item_id).version
        return await _checked(call, await super().update(call, item_id, fields, version), accept=never_listed)

    async def remove(self, call: Call, item_id: UUID, version: int | None) -> None:
        await super().remove(call, item_id, version)
        if (toolset := call.node.mcp.toolset(item_id)).version:
            await call.node.catalogue.remove(McpToolset, toolset.id, call.user.id)


@get("/mcp-commands", opt=_READ)
async def list_mcp_commands(request: Call) -> Page[str]:
    """The names of the commands that the operator allows."""
    return Page(list(request.node.mcp.commands))


@get("/mcp-servers/{server_id:uuid}/health", opt=_READ)
async def get_mcp_server_health(request: Call, server_id: UUID) -> Health:
    """As the node that answers last saw it."""
    return request.node.mcp.health(await with_secrets(request, McpServer, server_id))


@post("/mcp-servers/{server_id:uuid}/check", opt=_WRITE, status_code=200)
async def check_mcp_server(request: Call, server_id: UUID) -> Health:
    """Contact the server now, and record the tools that it lists."""
    server = await with_secrets(request, McpServer, server_id)
    if not server.value.enabled:
        raise Conflict("mcp_server.disabled", "The server is disabled, so it is not contacted.")
    await request.node.mcp.check(server, request.user.id)
    return request.node.mcp.health(server)


@get("/mcp-servers/{server_id:uuid}/tools", opt=_READ)
async def list_mcp_server_tools(request: Call, server_id: UUID) -> Page[DiscoveredTool]:
    await with_secrets(request, McpServer, server_id)
    return _discovered(request, server_id)


@post("/mcp-servers/{server_id:uuid}/review", opt=_WRITE, status_code=200)
async def review_mcp_server_tools(request: Call, server_id: UUID, data: Review) -> Page[DiscoveredTool]:
    """Accept new or changed tools, by the digests of the definitions that you read."""
    await with_secrets(request, McpServer, server_id)
    await request.node.mcp.review(server_id, data.digests, request.user.id)
    return _discovered(request, server_id)


def _discovered(call: Call, server_id: UUID) -> Page[DiscoveredTool]:
    toolset = call.node.mcp.toolset(server_id).value
    reviewed = {definition.key: definition for definition in toolset.reviewed}

    def shown(definition: Definition) -> DiscoveredTool:
        name, digest, before = definition.name_for_model(server_id), definition.digest(), reviewed.get(definition.key)
        if before == definition:
            return DiscoveredTool(name, "reviewed", digest, definition, None)
        return DiscoveredTool(name, "changed" if before else "new", digest, definition, before)

    return Page([shown(definition) for definition in toolset.found])


async def _checked(call: Call, saved: Item[McpServer], *, accept: bool) -> Item[McpServer]:
    if (server := call.node.catalogue.all(McpServer).get(saved.id)) and server.value.enabled:
        await call.node.mcp.check(server, call.user.id, accept=accept)
    return saved


def _require_allowed(call: Call, command: str | None) -> None:
    if command is not None and command not in call.node.mcp.commands:
        raise Invalid("mcp_server.unknown_command", "Choose a command that the operator gave to `lobster serve`.")


router = Router(
    "/admin",
    route_handlers=[
        _Servers(McpServer).router("/mcp-servers"),
        list_mcp_commands,
        get_mcp_server_health,
        check_mcp_server,
        list_mcp_server_tools,
        review_mcp_server_tools,
    ],
    tags=["MCP servers"],
)
