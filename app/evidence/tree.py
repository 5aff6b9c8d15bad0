"""The log's Merkle tree in the database. What is read here counts only once it has given a signed root."""

from collections.abc import AsyncIterator, Mapping, Sequence

from app.evidence.signing import EvidenceError
from domain.evidence.tree import Subtree, Tree, joined, siblings, subtrees
from projections.tables import Connection

_STORED_HEIGHT = 8
_PAGE = 512


class StoredTree:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def grow(self, tree: Tree, size: int) -> AsyncIterator[dict[Subtree, bytes]]:
        """Takes in every event up to `size`. Yields, page by page, the subtrees that belong in the table."""
        while tree.size < size:
            hashes = await self._event_hashes(tree.size, min(size, tree.size + _PAGE))
            yield tree.grow(hashes, _STORED_HEIGHT)

    async def plant(self, tree: Tree, size: int) -> None:
        """Grows the tree, and stores its subtrees."""
        async for completed in self.grow(tree, size):
            await self._connection.executemany(
                """insert into subtrees values ($1, $2, $3)
                on conflict (start, height) do update set hash = $3 where subtrees.hash <> $3""",
                [(*subtree, digest) for subtree, digest in completed.items()],
            )

    async def leap(self, tree: Tree, size: int) -> None:
        """Grows the tree by whole subtrees. The last leaf is always read, so a log that was cut is noticed."""
        if tree.size < size:
            steps = [*subtrees(tree.size, size - 1), Subtree(size - 1, 0)]
            roots = await self._roots(steps)
            for step in steps:
                tree.graft(roots[step], step.height)

    async def proof(self, position: int, size: int) -> list[bytes]:
        path = [list(subtrees(leaves.start, leaves.stop)) for leaves in siblings(position - 1, size)]
        roots = await self._roots([subtree for sibling in path for subtree in sibling])
        return [joined([roots[subtree] for subtree in sibling]) for sibling in path]

    async def stored(self, wanted: Sequence[Subtree]) -> Mapping[Subtree, bytes]:
        rows = await self._connection.fetch(
            """select start, height, hash from unnest($1::bigint[], $2::smallint[]) as wanted (start, height)
            join subtrees using (start, height)""",
            [subtree.start for subtree in wanted],
            [subtree.height for subtree in wanted],
        )
        return {Subtree(start, height): digest for start, height, digest in rows}

    async def _roots(self, wanted: Sequence[Subtree]) -> Mapping[Subtree, bytes]:
        roots = dict(await self.stored(wanted))
        for subtree in wanted:
            if subtree.height < _STORED_HEIGHT:
                small = Tree()
                small.grow(await self._event_hashes(subtree.start, subtree.end))
                roots[subtree] = small.root
            elif subtree not in roots:
                raise EvidenceError(f"The table `subtrees` lacks positions {subtree.start + 1} to {subtree.end}.")
        return roots

    async def _event_hashes(self, after: int, last: int) -> list[bytes]:
        hashes: list[bytes] = await self._connection.fetchval(
            """select array(select hash from events where notification_id > $1 and notification_id <= $2
                order by notification_id)""",
            *(after, last),
        )
        if len(hashes) != last - after:
            raise EvidenceError(f"The log lacks events among positions {after + 1} to {last}.")
        return hashes
