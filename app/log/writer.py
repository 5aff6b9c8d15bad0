"""The group commit: one connection per node, which sends whatever is waiting in one call.

The same connection holds the node's lock and hears what other nodes commit. So a node that can append is
seen to be alive, and has missed no hint.
"""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from uuid import UUID

import asyncpg
import structlog

from app.database.connections import CONNECTION_ERRORS, NODE_LOCK_SPACE, connect
from domain.errors import Unavailable

EVERYTHING = "*"
"""The hint that anything may have changed. Other hints are stream ids in hex, and `CONFIGURATION`."""
CONFIGURATION = "configuration"

_APPEND = "select append_all($1, $2)"
_MAX_BATCH = 200
_MAX_BATCH_BYTES = 8 << 20
_MAX_HINT_BYTES = 7900  # PostgreSQL refuses a payload of 8000
_HEARTBEAT_S = 2
_FROZEN_AFTER = "10s"
_STATEMENT_TIMEOUT_S = 60

log = structlog.get_logger()


class StreamChange(NamedTuple):
    """The SQL type `stream_change`."""

    stream: UUID
    version: int
    hash: bytes | None
    events: list[tuple[str, bytes, bytes]]
    new_key: bytes | None = None
    destroys_key: bool = False
    draft_length: int | None = None
    piece: bytes | None = None
    secrets: Sequence[tuple[str, bytes | None]] = ()


class _Append(NamedTuple):
    changes: Sequence[StreamChange]
    on_commit: Callable[[], None]
    stored: asyncio.Future[bool]


class Writer:
    def __init__(self, url: str, on_hint: Callable[[str], None]) -> None:
        self.node = secrets.randbits(31)
        self.connected = asyncio.Event()
        self.commits = 0
        self._url = url
        self._on_hint = on_hint
        self._waiting: list[_Append] = []
        self._singly = 0
        self._wake = asyncio.Event()

    @property
    def backlog(self) -> int:
        return len(self._waiting)

    def append(self, changes: Sequence[StreamChange], on_commit: Callable[[], None]) -> asyncio.Future[bool]:
        """Resolves to False on a conflict. `on_commit` is called even if nobody waits any longer."""
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append(_Append(changes, on_commit, stored))
        self._wake.set()
        return stored

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._beat())
            while True:
                try:
                    await self._serve()
                except (*CONNECTION_ERRORS, asyncpg.PostgresError) as error:
                    log.warning("database.disconnected", reason=type(error).__name__)
                await asyncio.sleep(0.5)

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_S)
            self._wake.set()

    async def _serve(self) -> None:
        connection = await connect(self._url, idle_session_timeout=_FROZEN_AFTER)
        own_pid = connection.get_server_pid()

        def hear(_: object, pid: int, __: str, payload: Any) -> None:
            if pid != own_pid:
                for hint in payload.split():
                    self._on_hint(hint)

        try:
            # Shared, because the server may not have noticed yet that our last session is dead.
            await connection.execute("select pg_advisory_lock_shared($1, $2)", NODE_LOCK_SPACE, self.node)
            await connection.prepare(_APPEND)  # or the first append would wait while asyncpg looks up its types
            await connection.add_listener("log", hear)
            connection.add_termination_listener(lambda _: self._wake.set())
            self._on_hint(EVERYTHING)
            self.connected.set()
            while True:
                self._wake.clear()
                if self._waiting:
                    await self._gather()
                    await self._commit(connection)
                    continue
                await self._wake.wait()
                if not self._waiting:
                    await connection.execute("select", timeout=_STATEMENT_TIMEOUT_S)
        finally:
            self.connected.clear()
            connection.terminate()

    async def _gather(self) -> None:
        """While each pass of the event loop brings more appends, they may join. Alone, an append waits for nothing."""
        gathered = 1
        while gathered < len(self._waiting) < _MAX_BATCH:
            gathered = len(self._waiting)
            await asyncio.sleep(0)

    def _next_batch(self) -> list[_Append]:
        batch, size = self._waiting[: 1 if self._singly else _MAX_BATCH], 0
        for count, append in enumerate(batch, 1):
            size += sum([len(state) for change in append.changes for _, state, _ in change.events])
            if size > _MAX_BATCH_BYTES:
                return batch[:count]
        return batch

    async def _commit(self, connection: "asyncpg.Connection[asyncpg.Record]") -> None:
        """A batch stays in the queue until its outcome is known, so a new connection sends it again."""
        batch = self._next_batch()
        appends = [(append.changes,) for append in batch]
        outcomes: Sequence[bool | None]
        try:
            outcomes = await connection.fetchval(_APPEND, appends, _hint(batch), timeout=_STATEMENT_TIMEOUT_S)
        except (asyncpg.PostgresError, asyncpg.DataError) as error:
            if connection.is_closed() or isinstance(error, CONNECTION_ERRORS):
                raise
            if len(batch) > 1:  # find the one that is at fault, so that it fails alone
                self._singly = len(batch)
                return
            log.exception("append.failed")
            outcomes = [None] * len(batch)
        del self._waiting[: len(batch)]
        self.commits += 1
        self._singly = max(0, self._singly - 1)
        for append, stored in zip(batch, outcomes, strict=True):
            if stored:
                append.on_commit()
            if append.stored.done():
                continue
            if stored is None:
                append.stored.set_exception(Unavailable("log.unwritable", "The database refused to store it."))
            else:
                append.stored.set_result(stored)


def _hint(batch: Sequence[_Append]) -> str:
    changes = [change for append in batch for change in append.changes]
    hints = [change.stream.hex for change in changes]
    if any(event[0].startswith(CONFIGURATION) for change in changes for event in change.events):
        hints.append(CONFIGURATION)
    payload = " ".join(hints)
    return payload if len(payload) < _MAX_HINT_BYTES else EVERYTHING
