"""Holds, retention and crashes, on nodes inside the test."""

import asyncio
import random
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from app.models.endpoint import build
from domain.configuration import Item
from domain.erasure.orders import ErasureOrdered, Target
from domain.erasure.retention import RETENTION_ID, Retention
from domain.errors import Conflict
from domain.identity.providers import OidcProvider, Person
from domain.models.profiles import Model
from domain.thread.events import ThreadCreated, ThreadDeleted, ToolSent
from projections import erasures
from tests.support.nodes import new_thread, new_user
from tests.support.postgres import query

ADMIN = uuid4()
EFFECT = ToolSent(uuid4(), "pay", read_only=False)


async def add(stream, *events, days_ago=0):
    def decide(change):
        if stream.erased:
            raise Conflict("erased", "")
        change.at = datetime.now(UTC) - timedelta(days_ago)
        change.add(*events)

    await stream.change(decide)
    return stream


async def old_thread(node, days_ago, *events, owner_id=None):
    created = ThreadCreated(owner_id or uuid4(), None)
    return await add(node.threads.handle(uuid4()), created, *events, days_ago=days_ago)


async def is_erased(stream):
    await stream.refresh()
    return stream.erased


def hold(node, stream):
    return node.erasure.custodian.place_hold("thread", stream.id, stream.state.owner_id, "a case", uuid4())


@pytest.mark.parametrize("rival", ["hold", "outside effect"])
async def test_of_an_erasure_and_what_would_block_it_exactly_one_succeeds(node, other_node, rival):
    dice = random.Random(1)

    async def soon(work):
        await asyncio.sleep(dice.random() / 200)
        await work

    for _ in range(15):
        stream = await other_node.threads.fresh((await new_thread(node)).id)
        target = Target("thread", stream.id, stream.state.owner_id)
        erasing = node.erasure.custodian.erase(target, uuid4(), ADMIN, only_if_due=False)
        blocking = hold(other_node, stream) if rival == "hold" else add(stream, EFFECT)
        refusals = await asyncio.gather(soon(erasing), soon(blocking), return_exceptions=True)
        expected = [type(None), Conflict] if await is_erased(stream) else [Conflict, type(None)]
        assert list(map(type, refusals)) == expected


async def test_a_hold_that_comes_after_the_order_stops_it_and_the_receipt_says_so(node):
    first, second = await new_thread(node), await new_thread(node)
    targets = tuple(Target("thread", stream.id, stream.state.owner_id) for stream in (first, second))
    erasure_id = await node.erasure.order(ErasureOrdered("thread", first.id, targets), ADMIN, "asked")
    await hold(node, second)
    await node.sweep.work()
    assert [await is_erased(first), await is_erased(second)] == [True, False]
    assert (await erasures.find(await node.views.settled(), erasure_id))["stopped_by"] == "erasure.held"


async def test_an_outside_effect_keeps_a_thread_for_the_minimum_and_a_read_does_not(node):
    recent, old = await old_thread(node, 179, EFFECT), await old_thread(node, 181, EFFECT)
    reading = await old_thread(node, 0, ToolSent(uuid4(), "look", read_only=True))
    with pytest.raises(Conflict, match="outside effects"):
        await node.erasure.erase("thread", recent.id, ADMIN, "asked")
    for stream in old, reading:
        await node.erasure.erase("thread", stream.id, ADMIN, "asked")
    assert [await is_erased(stream) for stream in (recent, old, reading)] == [False, True, True]


async def test_the_schedule_erases_what_is_due_once_among_nodes(node, other_node, database):
    due, held, young = [await old_thread(node, days, ThreadDeleted()) for days in (181, 181, 179)]
    idle, retained = await old_thread(node, 400), await old_thread(node, 181, EFFECT, ThreadDeleted())
    memory_id, save = await node.memories.saving(due.state.owner_id, "tea", due.id)
    await node.memories._roster(due.state.owner_id).change(save)
    await node.catalogue.update(Retention, RETENTION_ID, {"outside_effect_days": 200}, ADMIN)
    hold_id, streams = await hold(node, held), (due, held, young, idle, retained)

    await asyncio.gather(node.sweep.work(), other_node.sweep.work())
    assert [await is_erased(stream) for stream in streams] == [True, False, False, False, False]
    assert query(database, "select count(*) from events where topic = 'erasure.ordered.v1'") == [(1,)]
    assert [memory.id for memory in (await node.memories.fresh(due.state.owner_id)).memories] == [memory_id]

    await node.erasure.custodian.release_hold(hold_id, held.state.owner_id, ADMIN)
    await node.catalogue.update(Retention, RETENTION_ID, {"idle_thread_days": 365}, ADMIN)
    await other_node.sweep.work()
    assert [await is_erased(stream) for stream in streams] == [True, True, False, True, False]


async def test_another_node_finishes_an_erasure_that_a_crash_cut_short(node, other_node, environment):
    user = await new_user(node)
    streams = [await new_thread(node, user.id) for _ in range(2)]
    for stream in streams:
        await node.blobs.put(stream.id, stream.cipher, b"content")
    erasure_id = await node.erasure.order(ErasureOrdered("person", user.id, ()), ADMIN, "asked")
    await node.erasure.custodian.erase(Target("thread", streams[0].id, user.id), erasure_id, ADMIN, only_if_due=False)

    await other_node.sweep.work()
    assert (await erasures.find(await node.views.settled(), erasure_id))["checkpoint"]
    assert node.checkpoints.folder.erased() == {user.id, *(stream.id for stream in streams)}
    assert not list(environment.blob_dir.glob("*/*"))


async def test_every_node_drops_its_copy_and_blobs_that_were_written_late_go_too(node, other_node, environment):
    thread_id, kept = (await new_thread(node, title="secret")).id, await new_thread(node)
    await other_node.sweep.follow()
    cipher = (await other_node.threads.get(thread_id)).cipher
    await node.erasure.erase("thread", thread_id, ADMIN, "asked")
    await other_node.sweep.follow()
    assert [one.threads.handle(thread_id).state for one in (node, other_node)] == [None, None]

    await other_node.blobs.put(thread_id, cipher, b"late")
    await other_node.blobs.put(kept.id, kept.cipher, b"kept")
    await node.sweep.remove_stray_blobs()
    assert [folder.name for folder in environment.blob_dir.glob("*/*")] == [kept.id.hex]


async def test_no_request_refers_to_a_head_that_was_erased(node):
    user, stream = await new_user(node), await new_thread(node)
    model = Item(uuid4(), 1, Model("m", "openai", "http://127.0.0.1/v1", "m"))
    shared, used = build(model, "my own skill", (), node.requests.head_id).envelope, []

    def call(change):
        used.append(envelope := node.requests.personal(shared, user.id))
        node.requests.store_head(change, envelope)

    await stream.change(call)
    await node.erasure.erase("person", user.id, ADMIN, "asked")
    await stream.change(call)
    heads = await node.log.pick((envelope.head_id, 1) for envelope in (used[0], used[-1]))
    assert [heads[envelope.head_id, 1].readable for envelope in (used[0], used[-1])] == [False, True]


async def test_someone_who_was_erased_gets_a_new_account_from_their_provider(node):
    provider = Item(uuid4(), 1, OidcProvider(name="sso", issuer="https://127.0.0.1", client_id="lobster"))
    person, accounts = Person("subject", "li"), node.identity.directory_sync.linked
    before = await accounts.update(provider, person)
    await node.erasure.erase("person", before.id, ADMIN, "asked")
    after = await accounts.update(provider, person)
    assert (after.id != before.id, after.value.username) == (True, "li")
