"""The tools that an MCP server says it has, and which of them an administrator has reviewed.

They are in the log, so that a run needs no live server to start, and every node offers the same ones.
"""

import re
from collections.abc import Set
from hashlib import sha256
from typing import Any, Literal
from uuid import UUID, uuid5

from msgspec import Struct, json

from domain.configuration import Configuration
from domain.errors import Conflict
from domain.events import Code

MAX_TOOLS = 2000
MAX_DEFINITION_BYTES = 4 << 20
"""For all the tools of a server together."""


class Definition(Struct, frozen=True):
    name: str
    description: str
    input_schema: dict[str, Any]
    output_schema: dict[str, Any] | None = None
    hints: dict[str, Any] = {}
    """What the server says of the tool. They are shown to the reviewer, and decide nothing."""
    kind: Literal["tool", "resources"] = "tool"

    @property
    def key(self) -> str:
        return f"{self.kind}/{self.name}"

    def digest(self) -> str:
        return sha256(json.encode(self, order="sorted")).hexdigest()

    def name_for_model(self, server_id: UUID) -> str:
        """Valid for every provider, unique, and the same whatever else is added or renamed."""
        words = re.sub(r"[^A-Za-z0-9]+", "_", self.name).strip("_")[:47]
        return "_".join(filter(None, ("mcp", words, uuid5(server_id, self.key).hex[:12])))


RESOURCES = Definition(
    "read_resource",
    "Read one of this server's resources. Without a uri, list them.",
    {"type": "object", "properties": {"uri": {"type": "string"}, "cursor": {"type": "string"}}},
    kind="resources",
)
"""Stands for the resources of a server that has any, so that they are reviewed and approved as a tool is."""


class McpToolset(Configuration, frozen=True):
    kind = Code("mcp_toolset")
    area = "mcp_server"
    name_field = None
    flagged_fields = ("reviewed",)

    found: tuple[Definition, ...] = ()
    reviewed: tuple[Definition, ...] = ()
    """Each tool as it was when it was last reviewed."""

    @property
    def portable(self) -> bool:
        return False

    def usable(self) -> list[Definition]:
        reviewed = {definition.key: definition for definition in self.reviewed}
        return [definition for definition in self.found if reviewed.get(definition.key) == definition]

    def reviewed_with(self, digests: Set[str]) -> tuple[Definition, ...]:
        """A review names what the reviewer saw, so that it cannot cover a later change."""
        accepted = {definition.key: definition for definition in self.found if definition.digest() in digests}
        if len(accepted) < len(digests):
            raise Conflict("mcp_server.tools_changed", "A tool has changed since you saw it. Load the tools again.")
        return tuple(({definition.key: definition for definition in self.reviewed} | accepted).values())


def toolset_id(server_id: UUID) -> UUID:
    return uuid5(server_id, "toolset")
