"""Accepts a log that is behind its checkpoints, as after a restore from a backup."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

from app.content.blobs import Blobs
from app.evidence.checkpoints import Checkpoints
from app.evidence.comparison import Comparison
from app.evidence.signing import EvidenceError, message_of
from app.evidence.tree import StoredTree
from app.log.audit import Audit
from app.log.change import Change
from app.log.keys import MasterKey
from app.log.log import Log
from app.log.queries import wrapped_keys
from app.log.repository import Repository
from app.log.verify import Verifier
from domain.errors import Refusal
from domain.events import Code, StreamErased
from domain.evidence.statements import RESTORES_ID, Checkpoint, LogRestored, Loss
from domain.evidence.tree import Tree
from projections.tables import Connection


async def assess(
    connection: Connection, checkpoints: Checkpoints, master: MasterKey, *, restored: bool = False
) -> Loss | None:
    """What was lost, if anything. A log with any other damage is refused."""
    kept = await asyncio.to_thread(checkpoints.folder.checkpoints)
    comparison = Comparison(connection, checkpoints.signer.public_key, kept)
    async with connection.transaction(isolation="repeatable_read", readonly=True):
        # Blobs are left out, since those of threads that were erased after the backup are gone.
        async for fault in Verifier(connection, None, master).faults():
            raise EvidenceError(f"The log is not merely behind, but damaged. Restore another backup. {fault}")
        await comparison.run()
    if not (comparison.broken or restored):
        return None
    tree, empty = comparison.tree, Checkpoint(0, datetime.now(UTC), 0, Tree().root.hex(), None)
    lost = max(comparison.broken or comparison.checkpoints, key=lambda checkpoint: checkpoint.number, default=empty)
    root, proven = Code(tree.root.hex()), comparison.proven_size
    return Loss(datetime.now(UTC), tree.size, root, proven, lost.number, lost.size, Code(lost.root))


class Restore(NamedTuple):
    log: Log
    checkpoints: Checkpoints
    blobs: Blobs
    audit: Audit
    retire: Callable[[UUID, None], Awaitable[None]]
    """Removes the stream from the configuration, if it is an item of that."""
    hooks: Sequence[Callable[[], Awaitable[None]]] = ()
    """Each ends what the lost events may have ended, such as runs and approvals. It may be called again."""

    async def accept(self, loss: Loss) -> int:
        """Returns how many streams were erased again. The event comes last: until then no server starts."""
        streams = Repository[bool](self.log, lambda _, __: True, megabytes=1)
        async with self.log.pool.acquire() as connection:
            await StoredTree(connection).plant(Tree(), loss.size)
        for hook in self.hooks:
            await hook()
        listed = await asyncio.to_thread(self.checkpoints.folder.erased)
        revived = await wrapped_keys(self.log.pool, listed)
        for stream_id in revived:
            with suppress(Refusal):  # the erasure stands, whatever the restored rules say
                await self.retire(stream_id, None)
            await (await streams.fresh(stream_id)).change(self._erase)
        for stream_id in listed:
            await self.blobs.remove_all(stream_id)

        def record(change: Change[bool]) -> None:
            change.add(LogRestored(loss, Code(self.checkpoints.signer.sign(message_of(loss)))))
            self.audit.record_with(change, "log.restored")

        await streams.handle(RESTORES_ID).change(record)
        await self.checkpoints.advance()
        return len(revived)

    def _erase(self, change: Change[bool]) -> None:
        if not change.stream.erased:
            change.add(StreamErased())
            self.audit.record_with(change, "stream.erased_again")
