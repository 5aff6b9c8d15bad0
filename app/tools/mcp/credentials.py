"""People's own credentials for servers."""

from typing import Literal, NamedTuple
from uuid import UUID

from msgspec import json

from app.configuration.catalogue import Catalogue
from app.configuration.editor import Edit
from app.log.log import Log
from domain.configuration import Item
from domain.tools.mcp_servers import McpCredential, McpServer


class Held(NamedTuple):
    state: Literal["unset", "set", "outdated"]
    """An outdated credential was given for another address, and is not sent."""
    credential: str | None = None


class Credentials(NamedTuple):
    log: Log
    catalogue: Catalogue

    async def held(self, user_id: UUID, server: Item[McpServer]) -> Held:
        item = await self.catalogue.get(McpCredential, self._id(user_id, server.id), fresh=True)
        if not (item and (bound := (await self.catalogue.secrets(item.id)).get("bound"))):
            return Held("unset")
        address, credential = json.decode(bound)
        return Held("set", credential) if address == server.value.url else Held("outdated")

    async def set(self, user_id: UUID, server: Item[McpServer], credential: str) -> None:
        bound = json.encode([server.value.url, credential]).decode()
        fields = {"user_id": user_id, "server_id": server.id, "bound": bound}
        await self.catalogue.save([Edit(McpCredential, self._id(user_id, server.id), fields, may_create=True)], user_id)

    async def remove(self, user_id: UUID, server_id: UUID) -> None:
        await self.catalogue.remove(McpCredential, self._id(user_id, server_id), user_id)

    def _id(self, user_id: UUID, server_id: UUID) -> UUID:
        return self.log.keys.id_for("mcp credential", user_id.bytes + server_id.bytes)
