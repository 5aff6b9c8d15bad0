import asyncio
from uuid import uuid4

import pytest

from domain.errors import Conflict, NotFound
from domain.memory import memories
from domain.thread.events import ThreadRenamed
from tests.support.nodes import new_thread
from tests.support.postgres import dump, query
from tests.support.waiting import PATIENCE_S

USER = uuid4()


async def texts(node):
    return [memory.text for memory in (await node.memories.of(USER)).memories]


async def until_recalled(node, expected):
    async with asyncio.timeout(PATIENCE_S):
        while await texts(node) != expected:
            await asyncio.sleep(0.005)


async def test_an_effect_is_stored_with_its_change_or_not_at_all(node, other_node, database):
    thread = await new_thread(node, USER)
    memory_id, save = await node.memories.saving(USER, "住在杭州", thread.id)

    def refused(change):
        save(change)
        raise NotFound("run")

    with pytest.raises(NotFound):
        await thread.change(refused)
    assert await texts(node) == []

    await other_node.memories.add(USER, "likes tea")  # so that the append conflicts, and the effect runs again
    await thread.change(lambda change: (save(change), change.add(ThreadRenamed("saved"))))
    assert await texts(node) == ["住在杭州", "likes tea"]
    memory = (await node.memories.of(USER)).memories[0]
    assert (memory.id, memory.thread_id, memory.version) == (memory_id, thread.id, 1)
    assert "杭州".encode() not in dump(database)

    effects = [await node.memories.forgetting(USER, memory_id) for _ in range(2)]
    for forget in effects:
        await thread.change(forget)
    assert await texts(node) == ["likes tea"]


async def test_other_nodes_learn_of_every_change(node, other_node):
    assert await texts(other_node) == []
    memory = await node.memories.add(USER, "one")
    await until_recalled(other_node, ["one"])
    assert (await other_node.memories.of(USER)).current(memory.id, memory.version)
    edited = await node.memories.edit(USER, memory.id, "two")
    await until_recalled(other_node, ["two"])
    assert not (await other_node.memories.of(USER)).current(memory.id, memory.version)
    await other_node.memories.forget(USER, memory.id)
    await until_recalled(node, [])
    assert not (await node.memories.of(USER)).current(memory.id, edited.version)


async def test_recalling_needs_no_database_after_the_first_load_or_an_own_write(node, monkeypatch):
    assert (await node.memories.of(without_memories := uuid4())).memories == []
    await node.memories.add(USER, "one")
    monkeypatch.setattr(node.log, "pool", None)
    assert await texts(node) == ["one"]
    assert (await node.memories.of(without_memories)).memories == []


async def test_overlapping_saves_make_no_duplicate_and_keep_the_limit(node, monkeypatch):
    saved = await asyncio.gather(*(node.memories.add(USER, text) for text in ("Likes  tea", "likes ｔｅａ ") * 3))
    assert len({memory.id for memory in saved}) == len(await texts(node)) == 1
    monkeypatch.setattr(memories, "MAX_MEMORIES", 3)
    outcomes = await asyncio.gather(*(node.memories.add(USER, str(n)) for n in range(5)), return_exceptions=True)
    assert sum(isinstance(outcome, Conflict) for outcome in outcomes) == 3
    with pytest.raises(Conflict):
        await node.memories.saving(USER, "one more", None)
    assert (await node.memories.saving(USER, "likes tea", None))[0] == saved[0].id


async def test_a_forgotten_memory_stays_on_record_until_it_alone_is_erased(node, database):
    thread = await new_thread(node, USER)
    kept, forgotten, current = [await node.memories.add(USER, text) for text in ("kept", "forgotten", "current")]
    await node.memories.forget(USER, forgotten.id)
    assert (await node.log.pick([(forgotten.id, 1)]))[forgotten.id, 1].record.event.text == "forgotten"
    for memory in (forgotten, current, current):
        await thread.change(await node.memories.erasing(memory.id))
    keys = {id for (id,) in query(database, "select originator_id from stream_keys")}
    assert keys & {kept.id, forgotten.id, current.id} == {kept.id}
    assert await texts(node) == ["kept"]
    event = (await node.log.pick([(current.id, 1)]))[current.id, 1].record.event
    assert (event.owner_id, event.text) == (USER, "")
