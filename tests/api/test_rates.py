"""Rates hold across nodes, and through a restart."""

import asyncio
from uuid import uuid4

import pytest

from app.node import open_node
from app.rates import ExactRate, QuickRate
from domain.errors import RateLimited, Unauthenticated
from tests.support.postgres import query
from tests.support.server import PASSWORD


async def codes(attempts):
    return sorted(getattr(outcome, "code", "ok") for outcome in await asyncio.gather(*attempts, return_exceptions=True))


async def test_parallel_guesses_on_two_nodes_get_exactly_ten_tries(node, other_node, environment):
    await node.identity.accounts.set_up(node.identity.accounts.setup_token, "张三", PASSWORD)
    for _ in range(11):
        await other_node.identity.sign_in.by_password("张三", PASSWORD)
    guesses = [one.identity.sign_in.by_password("张三", "guess") for one in [node, other_node] * 15]
    assert await codes(guesses) == ["auth.bad_credentials"] * 10 + ["auth.throttled"] * 20

    async with open_node(environment) as restarted:
        with pytest.raises(RateLimited) as refusal:
            await restarted.identity.sign_in.by_password("张三", PASSWORD)
        assert 0 < refusal.value.retry_after_s <= 300
        with pytest.raises(Unauthenticated):
            await restarted.identity.sign_in.by_password("李四", "guess")
        await node.log.pool.execute("update rate_uses set at = at - interval '5 minutes'")
        await restarted.identity.sign_in.by_password("张三", PASSWORD)
    await node.uses.forget_expired()
    assert query(environment.database_url, "select * from rate_uses") == []


async def test_a_refused_use_counts_under_none_of_its_keys(node):
    rate = ExactRate(node.uses, "test.limited", "Only {limit}.")
    await rate.use({"narrow": 1, "wide": 2})
    with pytest.raises(RateLimited, match="Only 1"):
        await rate.use({"wide": 2, "narrow": 1})
    await rate.use({"wide": 2})
    with pytest.raises(RateLimited, match="Only 2"):
        await rate.use({"wide": 2})


async def test_quick_uses_count_once_on_each_node_after_an_exchange(node, other_node, environment):
    here, there = (QuickRate(one.uses, "test.limited", "Only {limit}.") for one in (node, other_node))
    here.use("a", 3)
    there.use("a", 3)
    for one in [node, other_node] * 2:
        await one.uses.tell()
        await one.uses.listen()
    here.use("a", 3)
    for one in node, other_node:
        await one.uses.tell()
        await one.uses.listen()

    async with open_node(environment) as restarted:
        await restarted.uses.tell()
        await restarted.uses.listen()
        for rate in here, there, QuickRate(restarted.uses, "test.limited", "Only {limit}."):
            with pytest.raises(RateLimited):
                rate.use("a", 3)
            rate.use("a", 4)
            rate.use("b", 1)


async def test_memory_writes_count_across_nodes(node, other_node):
    user_id = uuid4()
    for number in range(30):
        await node.memories.saving(user_id, f"fact {number}", None)
    for one in node, other_node:
        await one.uses.tell()
        await one.uses.listen()
    assert await codes([other_node.memories.add(user_id, "one more")]) == ["memory.rate_limited"]
