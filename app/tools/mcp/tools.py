"""Makes the reviewed definitions into tools, and chooses those of a run."""

from collections.abc import Mapping
from functools import partial
from uuid import UUID

from cachetools import LRUCache

from app.configuration.catalogue import Catalogue
from app.models.adapter import ToolSpec
from app.tools.mcp import finder
from app.tools.mcp.servers import McpServers
from app.tools.registry import Audience, Registry
from app.tools.tool import Tool
from domain.configuration import Item
from domain.thread.events import Risk
from domain.tools.mcp_servers import McpServer
from domain.tools.mcp_tools import Definition
from domain.tools.policy import ToolPolicy

MAX_LISTED = 40
"""With more tools than this, a run is given the two fixed ones instead."""
_MAX_DESCRIPTION = 4000


class McpTools:
    def __init__(self, catalogue: Catalogue, registry: Registry, servers: McpServers) -> None:
        self._catalogue = catalogue
        self._registry = registry
        self._servers = servers
        self._made: LRUCache[tuple[UUID, int, int], list[Tool]] = LRUCache(512)

    def all(self) -> Mapping[str, Tool]:
        return {tool.name: tool for server in self._catalogue.all(McpServer).values() for tool in self._of(server)}

    def offered(self, audience: Audience) -> Mapping[str, Tool]:
        if not (audience.agent and (chosen := audience.agent.value.mcp_server_ids)):
            return {}
        servers = [server for server in self._servers.open_to(audience.user.value) if server.id in chosen]
        tools = self._registry.admitted((tool for server in servers for tool in self._of(server)), audience)
        return tools if len(tools) <= MAX_LISTED else finder.in_front_of(tools)

    def _of(self, server: Item[McpServer]) -> list[Tool]:
        toolset = self._servers.toolset(server.id)
        if (key := (server.id, server.version, toolset.version)) not in self._made:
            self._made[key] = [self._tool(server, definition) for definition in toolset.value.usable()]
        return self._made[key]

    def _tool(self, item: Item[McpServer], definition: Definition) -> Tool:
        server, name = item.value, definition.name_for_model(item.id)
        title = f"{server.name}: {definition.name}"
        description = f"[{title}] {definition.description}"[:_MAX_DESCRIPTION]
        # Providers refuse a root without `properties`, and some refuse `$schema`.
        schema = {"properties": {}, **definition.input_schema, "type": "object"}
        schema.pop("$schema", None)
        return Tool(
            ToolSpec(name, description, schema),
            "mcp",
            Risk.WRITE,
            (title, title),
            parse=dict,  # the server checks its own arguments
            run=partial(self._servers.call, item.id, definition),
            outside=True,
            defaults=ToolPolicy(name, True, server.approval, server.timeout_ms, server.approver_role),
            about=description,
        )
