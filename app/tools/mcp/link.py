"""This node's link to one server: its shared connection, its health, and its circuit breaker."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import UTC, datetime
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from app.tasks import Tasks
from app.tools.mcp.replies import Unreachable
from domain.tools.mcp_servers import McpServer
from domain.tools.mcp_tools import Definition

if TYPE_CHECKING:
    from app.tools.mcp.connection import Connection

CHECK_INTERVAL_S = 30
FAILURES_TO_OPEN = 3

Commands = Mapping[str, Sequence[str]]
"""The command lines that the operator allows, by name."""


class Health(Struct, frozen=True):
    status: Literal["unchecked", "up", "down"] = "unchecked"
    checked_at: datetime | None = None
    protocol_version: str | None = None
    error: str | None = None
    failures: int = 0
    """In a row. From the third, calls are refused at once, until a check succeeds."""


class Link:
    """It serves one version of a server's settings."""

    def __init__(self, tasks: Tasks, server: McpServer, commands: Commands) -> None:
        self.server = server
        self.health = Health()
        self.check_due_at = 0.0
        self.checking = False
        self._tasks = tasks
        self._command = commands.get(server.command or "", ())
        self._shared: Connection | None = None
        self._closed = False

    @contextlib.asynccontextmanager
    async def session(self, credential: str | None = None) -> AsyncIterator[tuple["Connection", Sequence[Definition]]]:
        """A connection that has just listed its tools, which shows that it is alive, and what a call would mean.

        One with a person's credential serves one call, and says nothing of the server's health.
        """
        if self.server.command and not self._command:
            raise self._failed(Unreachable("The operator has not allowed this command on this node."))
        await asyncio.to_thread(import_module, "app.tools.mcp.connection")  # it takes about a second
        for may_reconnect in (bool(self._shared and not credential), False):
            connection = self._connection(credential)
            with connection.in_use():
                if connection is not self._shared:
                    connection.retire()
                try:
                    found = await connection.definitions()
                except Unreachable as error:
                    self.drop(connection)
                    if may_reconnect:  # the server may have restarted
                        continue
                    raise (error if credential else self._failed(error)) from None
                if not credential:
                    self.health = Health("up", datetime.now(UTC), connection.protocol_version)
                yield connection, found
                return

    def drop(self, connection: "Connection") -> None:
        connection.retire()
        if connection is self._shared:
            self._shared = None

    def close(self) -> None:
        self._closed = True
        if self._shared:
            self.drop(self._shared)

    def _connection(self, credential: str | None) -> "Connection":
        from app.tools.mcp.connection import Connection

        if credential or self._closed:
            return Connection(self._tasks, self.server, credential, self._command, None)
        self._shared = self._shared or Connection(self._tasks, self.server, None, self._command, self._check_soon)
        return self._shared

    def _check_soon(self) -> None:
        self.check_due_at = min(self.check_due_at, time.monotonic())

    def _failed(self, error: Unreachable) -> Unreachable:
        self.health = Health("down", datetime.now(UTC), None, str(error), self.health.failures + 1)
        return error
