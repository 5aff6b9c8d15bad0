import asyncio
from hashlib import sha256
from itertools import pairwise

import pytest

from app.evidence.checkpoints import Checkpoints
from app.evidence.signing import EvidenceError
from app.evidence.tree import StoredTree
from domain.evidence.tree import is_included
from tests.support.evidence import back_up, grow, verdict
from tests.support.postgres import query, tamper


async def test_nodes_with_and_without_a_shared_folder_make_one_chain(node, other_node, tmp_path):
    apart = Checkpoints(node.log.pool, node.log.keys, tmp_path / "apart")
    signers, chain = [node.checkpoints, other_node.checkpoints, apart], []
    for events in 1, 255, 1, 700:
        await grow(node, events)
        [checkpoint] = set(await asyncio.gather(*(signer.advance() for signer in signers)))
        assert [signer.folder.latest() for signer in signers] == [checkpoint] * 3
        chain.append(checkpoint)
    assert [(one.number, one.size) for one in chain] == [(1, 1), (2, 256), (3, 257), (4, 957)]
    for before, after in pairwise(chain):
        assert after.previous == sha256(apart.signer.line(before).encode()).hexdigest()
    assert len(apart.folder.checkpoints()) <= 3  # the latest, and the first of each hour


async def test_any_event_is_proved_from_a_few_stored_subtrees(node, database):
    await grow(node, 1300)
    checkpoint = await node.checkpoints.advance()
    assert query(database, "select count(*) from subtrees") == [(5 + 2 + 1,)]
    async with node.log.pool.acquire() as connection:
        for position, digest in query(database, "select notification_id, hash from events")[::59]:
            proof = await StoredTree(connection).proof(position, checkpoint.size)
            assert is_included(digest, position - 1, proof, checkpoint.size, bytes.fromhex(checkpoint.root))


@pytest.mark.parametrize("regrowth", [1, 256, 400])
async def test_a_rolled_back_log_is_never_signed_however_far_it_grew_again(node, other_node, database, regrowth):
    await grow(node, 256)
    await node.checkpoints.advance()
    restore = back_up(database)
    await grow(node, 256)
    signed = await node.checkpoints.advance()
    restore()
    await grow(other_node, regrowth)
    for checkpoints in node.checkpoints, other_node.checkpoints:
        with pytest.raises(EvidenceError):
            await checkpoints.advance()
        assert checkpoints.fault
        assert checkpoints.folder.latest() == signed


async def test_a_gap_among_new_events_is_not_signed(node, database):
    await grow(node, 5)
    tamper(database, "delete from events where notification_id = 3")
    with pytest.raises(EvidenceError, match="lacks events"):
        await node.checkpoints.advance()


async def test_lost_subtrees_are_rebuilt_only_from_the_signed_events(node, environment, database, capsys):
    await grow(node, 300)
    await node.checkpoints.advance()
    query(database, "delete from subtrees")
    assert not (await verdict(environment, capsys))[0]
    await node.checkpoints.replant()
    assert (await verdict(environment, capsys))[0]
    planted = query(database, "table subtrees")
    tamper(database, "update events set hash = sha256('x') where notification_id = 1")
    with pytest.raises(EvidenceError):
        await node.checkpoints.replant()
    assert query(database, "table subtrees") == planted


async def test_a_line_that_a_crash_cut_short_does_no_harm(node):
    erased = set()
    for _ in range(2):
        erased.add(thread_id := (await grow(node, 1)).id)
        await node.erasure.erase("thread", thread_id, thread_id, "asked")
        await node.checkpoints.advance()
        with (node.checkpoints.folder.path / "erasures").open("a") as file:
            file.write("lobster.eras")
        assert node.checkpoints.folder.erased() == erased
