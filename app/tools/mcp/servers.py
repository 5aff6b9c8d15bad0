"""Keeps in touch with the servers: checks them, records the tools that they list, and sends calls."""

import contextlib
import time
from collections.abc import Sequence, Set
from typing import Any
from uuid import UUID

from msgspec import to_builtins

from app.configuration.catalogue import Catalogue
from app.log.log import Log
from app.tools.mcp.credentials import Credentials
from app.tools.mcp.link import CHECK_INTERVAL_S, FAILURES_TO_OPEN, Commands, Health, Link
from app.tools.mcp.replies import SessionLost, Unreachable, result_of
from app.tools.tool import Context, Result
from domain.configuration import Item
from domain.errors import Conflict, Forbidden, Unavailable
from domain.identity.users import User
from domain.tools.mcp_servers import McpServer
from domain.tools.mcp_tools import Definition, McpToolset, toolset_id

_SHORTEST_SECRET = 12


class McpServers:
    def __init__(self, log: Log, catalogue: Catalogue) -> None:
        self.commands: Commands = {}
        """Set before the node serves."""
        self.credentials = Credentials(log, catalogue)
        self._tasks = log.tasks
        self._catalogue = catalogue
        self._links: dict[UUID, Link] = {}

    def open_to(self, user: User) -> list[Item[McpServer]]:
        ancestry = self._catalogue.ancestry(user.department_id)
        return [server for server in self._catalogue.all(McpServer).values() if server.value.admits(user, ancestry)]

    def toolset(self, server_id: UUID) -> Item[McpToolset]:
        item_id = toolset_id(server_id)
        return self._catalogue.all(McpToolset).get(item_id) or Item(item_id, 0, McpToolset())

    def health(self, server: Item[McpServer]) -> Health:
        return self._link(server).health if server.value.enabled else Health()

    async def watch(self) -> None:
        """Starts the checks that are due. Each has its own task, so a dead server delays no other."""
        servers = {id: server for id, server in self._catalogue.all(McpServer).items() if server.value.enabled}
        for gone in self._links.keys() - servers.keys():
            self._links.pop(gone).close()
        for server in servers.values():
            link = self._link(server)
            if not link.checking and link.check_due_at <= time.monotonic():
                self._tasks.spawn(self.check(server))

    async def check(self, server: Item[McpServer], actor_id: UUID | None = None, *, accept: bool = False) -> None:
        """With `accept`, the tools that it lists now count as reviewed by the actor."""
        link = self._link(server)
        link.checking, link.check_due_at = True, time.monotonic() + CHECK_INTERVAL_S
        try:
            with contextlib.suppress(Unreachable, Conflict):  # the link's health, or the tools' status, says so
                async with link.session() as (_, found):
                    await self._record(server.id, found, actor_id)
                    if accept and found:
                        await self.review(server.id, {definition.digest() for definition in found}, actor_id)
        finally:
            link.checking = False

    async def review(self, server_id: UUID, digests: Set[str], actor_id: UUID | None) -> None:
        toolset = self.toolset(server_id)
        fields = {"reviewed": to_builtins(toolset.value.reviewed_with(digests))}
        await self._catalogue.update(McpToolset, toolset.id, fields, actor_id, toolset.version)

    async def call(self, server_id: UUID, definition: Definition, context: Context, /, **arguments: Any) -> Result:
        user = context.setup.user
        server = next((one for one in self.open_to(user.value) if one.id == server_id), None)
        if server is None:
            raise Forbidden("mcp.closed", "An administrator has closed this server to the person.")
        link, credential = self._link(server), await self._credential(user.id, server)
        if link.health.failures >= FAILURES_TO_OPEN and not credential:
            raise _not_sent(f"{link.health.error} It keeps failing, so do without it for now.")
        identity = {"lobster/user_id": str(user.id), "lobster/username": user.value.username}
        for _ in range(2):
            try:
                async with link.session(credential) as (connection, found):
                    if not credential:
                        await self._record(server_id, found, None)
                    if definition not in found:
                        raise _not_sent("The tool has changed or gone, and waits for an administrator's review.")
                    meta = identity | {"lobster/call_id": str(await context.about_to_send())}
                    reply = await connection.call(definition, arguments, meta)
            except Unreachable as error:
                raise _not_sent(str(error)) from None
            except SessionLost:
                link.drop(connection)
            else:
                return await result_of(reply, context, _secrets(server.value, credential))
        raise _not_sent("The server keeps losing our session.")

    async def _credential(self, user_id: UUID, server: Item[McpServer]) -> str | None:
        if server.value.user_credentials == "unused":
            return None
        held = await self.credentials.held(user_id, server)
        if held.state == "outdated":
            raise _not_sent(
                f"The address of {server.value.name} changed. The person must enter their credential again."
            )
        if held.state == "unset" and server.value.user_credentials == "required":
            raise _not_sent(f"The person must first enter their own credential for {server.value.name}.")
        return held.credential

    async def _record(self, server_id: UUID, found: Sequence[Definition], actor_id: UUID | None) -> None:
        toolset, definitions = self.toolset(server_id), tuple(found)
        try:
            if not toolset.version:
                await self._catalogue.create(toolset.id, McpToolset(definitions), actor_id)
            elif toolset.value.found != definitions:
                fields = {"found": to_builtins(definitions)}
                await self._catalogue.update(McpToolset, toolset.id, fields, actor_id, toolset.version)
        except Conflict:  # another check was quicker
            await self._catalogue.refresh()

    def _link(self, server: Item[McpServer]) -> Link:
        link = self._links.get(server.id)
        if link is None or link.server != server.value:
            if link:
                link.close()
            link = self._links[server.id] = Link(self._tasks, server.value, self.commands)
        return link


def _not_sent(why: str) -> Unavailable:
    return Unavailable("mcp.not_sent", f"The call was not sent. {why}")


def _secrets(server: McpServer, credential: str | None) -> list[str]:
    values = [value.rpartition(" ")[2] for value in server.headers_with(None).values()]
    return [secret for secret in (credential or "", *values) if len(secret) >= _SHORTEST_SECRET]
