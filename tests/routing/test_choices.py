"""The pure choices: of a model, of a breaker, and of whose turn it is."""

import asyncio
import random
from datetime import date
from uuid import uuid4

import pytest

from app.models.queues import Queue
from domain.agents.agent import Agent
from domain.configuration import Item
from domain.errors import Conflict, RateLimited
from domain.models import quotas
from domain.models.breaker import COOL_DOWN_S, FAULTS_TO_OPEN, Breaker
from domain.models.capacity import PATIENCE_S, Load, has_room
from domain.models.profiles import Model, usable
from domain.models.quotas import Quota
from domain.models.routing import Wish, route
from domain.thread.events import Downgrade, Remedy
from domain.thread.state import Setback


def profile(name="m", **fields):
    return Item(uuid4(), 1, Model(name, "openai", "http://127.0.0.1/v1", "m", **fields))


SPARE, FAST, PLAIN = profile("spare", tier="fallback"), profile("fast", tier="fast"), profile("plain")
MAIN, SIBLING = profile("main", provider="p"), profile("sibling", provider="p", images=True)
MODELS = {model.id: model for model in (SPARE, FAST, PLAIN, MAIN, SIBLING)}
AGENT = Agent("a", "", model_id=MAIN.id, premium_model_id=SIBLING.id)


def chosen(wish, setbacks=(), broken=()):
    found = route(MODELS, wish, setbacks, lambda model: model not in broken)
    return found.model.value.name, found.downgrade


@pytest.mark.parametrize(
    ("wish", "expected"),
    [
        (Wish(FAST.id, agent=AGENT), ("fast", None)),
        (Wish(tier="premium", agent=AGENT), ("sibling", None)),
        (Wish(tier="fast", agent=AGENT), ("fast", None)),
        (Wish(agent=AGENT, default_ids=[FAST.id]), ("main", None)),
        (Wish(default_ids=[None, uuid4(), SIBLING.id, FAST.id]), ("sibling", None)),
        (Wish(), ("plain", None)),
        (Wish(uuid4(), agent=AGENT), ("main", Downgrade.UNAVAILABLE)),
        (Wish(tier="premium"), ("plain", Downgrade.UNAVAILABLE)),
        (Wish(agent=AGENT, images=True), ("sibling", Downgrade.NO_IMAGES)),
    ],
)
def test_the_most_particular_wish_wins_and_a_replacement_has_a_reason(wish, expected):
    assert chosen(wish) == expected


def test_a_model_of_a_department_is_for_its_members_alone():
    own, other = uuid4(), uuid4()
    models = [profile(), profile(department_id=own), profile(department_id=other), profile(enabled=False)]
    assert list(usable({model.id: model for model in models}, [uuid4(), own]).values()) == models[:2]


@pytest.mark.parametrize(
    ("wish", "remedy", "tried"),
    [
        (Wish(MAIN.id), Remedy.RETRY, ["main"] * 3 + ["sibling"] * 3 + ["spare"] * 3),
        (Wish(MAIN.id), Remedy.FALL_BACK, ["main", "sibling", "spare"]),
        (Wish(MAIN.id), Remedy.COMPACT, ["main"] * 5),
        (Wish(SIBLING.id, images=True), Remedy.FALL_BACK, ["sibling"]),
    ],
)
def test_attempts_are_bounded_and_end_with_the_last_error(wish, remedy, tried):
    setbacks = []
    for name in tried:
        model = route(MODELS, wish, setbacks, lambda _: True).model
        assert model.value.name == name
        setbacks.append(Setback(model.id, remedy, None, "model.refused", name))
    with pytest.raises(Conflict, match=tried[-1]):
        chosen(wish, setbacks)


def test_an_open_breaker_diverts_but_never_denies():
    assert chosen(Wish(MAIN.id), broken=[MAIN, SIBLING]) == ("spare", Downgrade.CIRCUIT_OPEN)
    assert chosen(Wish(MAIN.id), broken=[MAIN, SIBLING, SPARE]) == ("main", None)


def test_a_breaker_opens_and_then_lets_one_trial_through():
    breaker = Breaker()
    for _ in range(FAULTS_TO_OPEN):
        assert breaker.state(0) == "closed"
        breaker = breaker.tried(0).failed(0)
    assert (breaker.state(1), breaker.admits(1), breaker.admits(COOL_DOWN_S)) == ("open", False, True)
    trial = breaker.tried(COOL_DOWN_S)
    assert (trial.state(COOL_DOWN_S), trial.admits(COOL_DOWN_S)) == ("half_open", False)
    assert trial.admits(2 * COOL_DOWN_S)
    assert trial.failed(COOL_DOWN_S).state(COOL_DOWN_S) == "open"


def test_other_nodes_use_up_capacity_but_cannot_starve_this_one():
    model = profile(max_concurrent_calls=2, max_requests_per_minute=10).value
    assert has_room(model, Load(), Load(1, 9), 0)
    assert not has_room(model, Load(0, 1), Load(0, 9), PATIENCE_S)
    assert not has_room(model, Load(), Load(2), 0)
    assert has_room(model, Load(), Load(2), PATIENCE_S)


@pytest.mark.parametrize("seed", range(5))
def test_the_queue_keeps_its_bounds_and_serves_in_the_order_that_it_announces(seed):
    rng, queue, held = random.Random(seed), Queue(profile(max_concurrent_calls=2, max_queued_calls=6)), []
    for _ in range(300):
        if held and rng.random() < 0.45:
            ticket, waiting = held.pop(rng.randrange(len(held))), list(queue.waiting())
            ticket.close()
            if ticket.granted.is_set():
                assert list(queue.waiting()) == waiting[1:]
        elif queue.length == 6:
            with pytest.raises(RateLimited):
                queue.join(0)
        else:
            held.append(queue.join(rng.choice([0, 0, 0, 1, 2])))
        users = [ticket.user_id for ticket in queue.waiting()]
        assert set(users[: len(set(users))]) == set(users)
        assert (len(queue.in_flight), queue.length) == (min(2, len(held)), max(0, len(held) - 2))


async def test_requests_past_the_minutes_limit_wait_but_not_for_ever():
    queue = Queue(profile(max_requests_per_minute=1, max_queue_wait_s=0))
    queue.join(0).close()
    with pytest.raises(RateLimited):
        await asyncio.wait_for(queue.join(0).wait(), 10)


def test_a_persons_quota_replaces_the_general_one_and_departments_add_theirs():
    user, department = uuid4(), uuid4()
    general, own = Quota("all", daily_tokens=1), Quota("own", user_id=user, monthly_tokens=9)
    shared = Quota("shared", department_id=department, daily_tokens=5)
    assert quotas.applying([general, own, shared], user, [department]) == [own, shared]
    assert quotas.applying([general, own, shared], uuid4(), []) == [general]
    [budget] = quotas.budgets(own, date(2027, 12, 31), 2, 12)
    assert (budget.left, budget.resets_at.date()) == (0, date(2028, 1, 1))
