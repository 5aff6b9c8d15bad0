"""The MCP servers that are open to the caller, and the caller's own credentials for them."""

from typing import Literal
from uuid import UUID

from litestar import delete, get, put
from msgspec import Struct

from app.api.http.call import USER, Call
from app.api.http.router import Router
from domain.configuration import Item
from domain.errors import Conflict, NotFound
from domain.tools.mcp_servers import Credential, McpServer
from projections.tables import Page


class OpenMcpServer(Struct):
    id: UUID
    name: str
    user_credentials: Literal["unused", "optional", "required"]
    address: str | None
    """Where a credential would be sent, if the server takes one."""
    credential: Literal["unset", "set", "outdated"]
    """An outdated one was given for an earlier address, and is no longer sent."""


class NewCredential(Struct, forbid_unknown_fields=True):
    credential: Credential


@get("/")
async def list_open_mcp_servers(request: Call) -> Page[OpenMcpServer]:
    return Page([await _shown(request, server) for server in await _open(request)])


@put("/{server_id:uuid}/credential")
async def set_mcp_credential(request: Call, server_id: UUID, data: NewCredential) -> OpenMcpServer:
    """It is never shown again, and is sent only to the address that the server has now."""
    server = next((one for one in await _open(request) if one.id == server_id), None)
    if server is None:
        raise NotFound("mcp_server")
    if server.value.user_credentials == "unused":
        raise Conflict("mcp_server.no_user_credentials", "This server takes no personal credentials.")
    await request.node.mcp.credentials.set(request.user.id, server, data.credential)
    return await _shown(request, server)


@delete("/{server_id:uuid}/credential")
async def delete_mcp_credential(request: Call, server_id: UUID) -> None:
    await request.node.mcp.credentials.remove(request.user.id, server_id)


async def _open(call: Call) -> list[Item[McpServer]]:
    await call.node.catalogue.refresh()
    return call.node.mcp.open_to(call.user.value)


async def _shown(call: Call, item: Item[McpServer]) -> OpenMcpServer:
    server = item.value
    if server.user_credentials == "unused":
        return OpenMcpServer(item.id, server.name, "unused", None, "unset")
    held = await call.node.mcp.credentials.held(call.user.id, item)
    address = (server.url or "").partition("?")[0]  # a query may hold a key
    return OpenMcpServer(item.id, server.name, server.user_credentials, address, held.state)


router = Router(
    "/mcp-servers",
    route_handlers=[list_open_mcp_servers, set_mcp_credential, delete_mcp_credential],
    opt=USER,
    tags=["MCP servers"],
)
