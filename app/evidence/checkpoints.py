"""Signs the log as it grows. Any node may, and all continue one chain.

A new root is computed from the last signed root and the new events alone. So it commits to the old events as
they were signed, whatever has become of them, and no later checkpoint makes a change to them pass.
"""

import asyncio
import contextlib
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import structlog

from app.database.connections import CONNECTION_ERRORS
from app.errors import SetupError
from app.evidence import statements
from app.evidence.folder import CheckpointFolder
from app.evidence.signing import EvidenceError, Signer
from app.evidence.tree import StoredTree
from app.log.keys import Keys
from app.log.queries import head_position
from domain.evidence.statements import Checkpoint, is_written_off
from domain.evidence.tree import Tree
from projections.tables import Connection, Pool

INTERVAL_S = 3
_MAX_NEW_EVENTS = 50_000  # bounds how long one node holds the lock
_PATIENCE_AT_STOP_S = 3

log = structlog.get_logger()


class _Footing(NamedTuple):
    """What the next checkpoint builds on."""

    tree: Tree
    newest: Checkpoint | None
    listed: int
    """The folder lists the erasures up to this position."""


class Checkpoints:
    def __init__(self, pool: Pool, keys: Keys, folder: Path) -> None:
        self.signer = Signer(keys)
        self.folder = CheckpointFolder(folder, self.signer.public_key)
        self.fault: str | None = None
        """Why this node refuses to sign. Its caches may be wrong too, so it must serve nothing until it restarts."""
        self._pool = pool
        self._seen: Checkpoint | None = None

    async def require_intact(self) -> None:
        """Reads a few hundred rows, however long the log is."""
        try:
            async with self._pool.acquire() as connection:
                await self._footing(connection)
        except EvidenceError as error:
            raise SetupError(
                f"{error} Run `lobster verify`. If the database was restored from a backup on purpose, run "
                f"`lobster accept-restore`. If {self.folder.path} belongs to another database, move it away."
            ) from None

    async def keep_up(self) -> None:
        """Costs one query while the log stands still."""
        head = await head_position(self._pool)
        if not self.fault and (not self._seen or head != self._seen.size):
            with contextlib.suppress(EvidenceError):
                await self.advance()
        if self.fault:
            log.error("checkpoint.refused", reason=self.fault)

    async def close(self) -> None:
        try:
            await asyncio.wait_for(self.keep_up(), _PATIENCE_AT_STOP_S)
        except CONNECTION_ERRORS as error:
            log.warning("checkpoint.missed", reason=type(error).__name__)

    async def advance(self) -> Checkpoint:
        """Returns a checkpoint of all that the log held when this was called, once it is in the folder."""
        try:
            async with self._pool.acquire() as connection:
                head = await head_position(connection)
                while (checkpoint := await self._step(connection)).size < head:
                    head = min(head, await head_position(connection))
        except EvidenceError as error:
            self.fault = str(error)
            raise
        return checkpoint

    async def replant(self) -> None:
        """Fills the table `subtrees` again from the events, unless they are not what was signed."""
        async with self._pool.acquire() as connection, connection.transaction():
            stored = StoredTree(connection)
            await stored.plant(Tree(), await head_position(connection))
            await self._footing(connection)

    async def _step(self, connection: Connection) -> Checkpoint:
        """The database comes first, so a folder is ahead of it only if it has lost something."""
        stored = StoredTree(connection)
        async with connection.transaction():
            await connection.execute("lock table statements in exclusive mode")
            tree, checkpoint, listed = await self._footing(connection)
            await stored.plant(tree, min(await head_position(connection), tree.size + _MAX_NEW_EVENTS))
            if checkpoint is None or checkpoint.root != tree.root.hex():
                checkpoint = self._successor(checkpoint, tree)
            await statements.store(connection, self.signer, checkpoint)
        self._seen = checkpoint
        erased = await connection.fetchval(
            """select array(select originator_id from events
                where topic = 'stream.erased.v1' and notification_id > $1 and notification_id <= $2)""",
            *(listed, checkpoint.size),
        )
        await asyncio.to_thread(self.folder.keep, self.signer, checkpoint, erased)
        return checkpoint

    async def _footing(self, connection: Connection) -> _Footing:
        """Proves that all checkpoints in reach describe one log, and that the database holds its end."""
        key, stored, tree = self.signer.public_key, StoredTree(connection), Tree()
        kept = await asyncio.to_thread(self.folder.latest)
        known = [one for one in (kept, self._seen, await statements.latest(connection, key, Checkpoint)) if one]
        losses = await statements.losses(connection, key)
        binding = [checkpoint for checkpoint in known if not is_written_off(checkpoint, losses)]
        head = await head_position(connection)
        for size, root in sorted({(one.size, one.root) for one in binding} | {(one.size, one.root) for one in losses}):
            if head < size:
                raise EvidenceError(f"The log is behind its checkpoint: it has {head:,} events, and had {size:,}.")
            await stored.leap(tree, size)
            if tree.root.hex() != root:
                raise EvidenceError(f"The log's first {size:,} events are not those that were signed.")
        newest = max(known, key=lambda checkpoint: checkpoint.number, default=None)
        return _Footing(tree, newest, kept.size if kept and kept in binding else 0)

    def _successor(self, last: Checkpoint | None, tree: Tree) -> Checkpoint:
        previous = sha256(self.signer.line(last).encode()).hexdigest() if last else None
        return Checkpoint(last.number + 1 if last else 1, datetime.now(UTC), tree.size, tree.root.hex(), previous)
