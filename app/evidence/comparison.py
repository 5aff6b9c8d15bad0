"""Computes the whole log's Merkle tree afresh, and compares it with everything that was signed."""

from collections.abc import AsyncIterator, Sequence

from app.evidence import statements
from app.evidence.signing import EvidenceError, PublicKey
from app.evidence.tree import StoredTree
from app.log.queries import head_position
from domain.evidence.statements import Checkpoint, Loss, is_written_off
from domain.evidence.tree import Subtree, Tree
from projections.tables import Connection


class Comparison:
    def __init__(self, connection: Connection, key: PublicKey, kept: Sequence[Checkpoint]) -> None:
        """`kept` must have been read before the connection's snapshot was taken."""
        self.tree = Tree()
        self.losses: list[Loss] = []
        self.checkpoints = set(kept)
        self.broken: list[Checkpoint] = []
        self.proven_size = 0
        """Up to here, the log is what a checkpoint says."""
        self.stale_subtree: Subtree | None = None
        self._connection = connection
        self._stored = StoredTree(connection)
        self._key = key

    async def run(self) -> None:
        """Raises EvidenceError for a false signature or a gap. Checkpoints that do not hold go to `broken`."""
        self.losses = await statements.losses(self._connection, self._key)
        if stored := await statements.latest(self._connection, self._key, Checkpoint):
            self.checkpoints.add(stored)
        head = await head_position(self._connection)
        claims: list[Checkpoint | Loss] = [one for one in self.checkpoints if not is_written_off(one, self.losses)]
        for claim in sorted(claims + self.losses, key=lambda claim: claim.size):
            async for completed in self._stored.grow(self.tree, min(claim.size, head)):
                await self._check_stored(completed)
            holds = self.tree.root.hex() == claim.root
            if isinstance(claim, Loss):
                if not holds:
                    raise EvidenceError(f"The log's first {claim.size:,} events are not those that were restored.")
            elif not holds:
                self.broken.append(claim)
            elif not self.broken:
                self.proven_size = claim.size
        async for _ in self._stored.grow(self.tree, head):
            pass

    async def faults(self) -> AsyncIterator[str]:
        try:
            await self.run()
        except EvidenceError as error:
            yield str(error)
            return
        head = self.tree.size
        if changed := next((one for one in self.broken if one.size <= head), None):
            yield f"Positions {self.proven_size + 1} to {changed.size} are not what {_named(changed)} signed."
        if self.broken and (last := self.broken[-1]).size > head:
            yield f"The log was cut or rolled back: it ends at position {head}, but {_named(last)} signed {last.size}."
        if subtree := self.stale_subtree:
            yield f"Positions {subtree.start + 1} to {subtree.end} do not match the table `subtrees`."

    async def _check_stored(self, completed: dict[Subtree, bytes]) -> None:
        if completed and not self.stale_subtree:
            stored = await self._stored.stored(list(completed))
            self.stale_subtree = next((one for one in completed if stored.get(one) != completed[one]), None)


def _named(checkpoint: Checkpoint) -> str:
    return f"checkpoint {checkpoint.number} of {checkpoint.at:%Y-%m-%d %H:%M:%S} UTC"
