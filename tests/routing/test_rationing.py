import threading
from uuid import uuid4

import pytest

from app.runtime.chat import Say
from domain.agents.agent import Agent
from domain.errors import RateLimited
from domain.settings import SETTINGS_ID, Settings
from domain.thread.events import ThreadCreated
from tests.support.model import HANG, Refuse, use
from tests.support.nodes import new_model, new_thread, new_user
from tests.support.waiting import eventually, soon


def at(position):
    return lambda frames: [frame["position"] for frame in frames.of("queue_position")][-1:] == [position]


def test_runs_wait_in_a_bounded_queue_and_any_node_says_where(server, user, elsewhere, auditor, add_model):
    model = add_model(max_concurrent_calls=1, max_queued_calls=2)
    model.will(["busy", go_on := threading.Event()])
    busy, second, third, fourth = (user.create("/threads", model_id=model.id) for _ in range(4))
    with user.sending(busy, "a") as first:
        first.until_text("busy")
        user.ok("POST", f"/threads/{second}/runs", json={"text": "b"})
        with user.sending(third, "c") as frames:
            assert frames.until(at(2)).of("queue_position")[0]["frame_id"] == ""
        assert user.refused("POST", f"/threads/{fourth}/runs", json={"text": "d"}) == (429, "model.queue_full")
        [health] = [one for one in server.admin.all("/admin/models/health") if one["id"] == model.id]
        assert (health["in_flight"], health["queue_length"], user.transcript(fourth)) == (1, 2, [])
        with user.following(third) as here, elsewhere.following(third) as there:
            here.until(at(2)), there.until(at(2))
            elsewhere.ok("POST", f"/threads/{second}/cancel")
            here.until(at(1)), there.until(at(1))
            go_on.set()
            assert there.until_runs_end().text == "ok"
    assert (user.exits(second), auditor.all("/audit/calls", thread_id=second)) == (["cancelled"], [])


def test_a_budget_ends_a_run_refuses_the_next_and_outlasts_the_thread(server, user, elsewhere, department, add_model):
    model = add_model()
    quota = server.admin.create("/admin/quotas", name=uuid4().hex, department_id=department, monthly_tokens=30)
    model.will([use("list_files")], [use("list_files", pattern="a")])
    frames = user.say(thread := user.create("/threads"), "go")
    assert (frames.exit_reason, frames.of("error")[0]["code"], len(model.bodies)) == (
        "limit_reached",
        "budget.spent",
        2,
    )
    user.ok("DELETE", f"/threads/{thread}")
    server.admin.ok("POST", f"/admin/threads/{thread}/erase", json={"reason": "test"})
    refusal = elsewhere.post(f"/threads/{(thread := user.create('/threads'))}/runs", json={"text": "go"})
    assert (refusal.status_code, refusal.json()["code"]) == (429, "budget.spent")
    assert int(refusal.headers["retry-after"]) > 0
    server.admin.ok("PATCH", f"/admin/quotas/{quota}", json={"monthly_tokens": 100})
    assert user.say(thread, "go").text == "ok"
    [budget] = user.ok("GET", "/usage")["budgets"]
    assert (budget["department_id"], budget["used"], budget["left"]) == (department, 48, 52)


def test_usage_has_the_prices_of_its_time_and_estimates_what_was_not_reported(server, user, department, add_model):
    model, admin = add_model(input_price=1000, output_price=2000), server.admin
    thread = user.create("/threads")
    user.say(thread, "go")
    admin.ok("PATCH", f"/admin/models/{model.id}", json={"input_price": 0, "output_price": 0})
    model.will(Refuse(400), ["stopped", HANG])
    user.say(thread, "go")
    with user.sending(thread, "go") as frames:
        frames.until_text("stopped")
        user.ok("POST", f"/threads/{thread}/cancel")
    user.ok("POST", f"/threads/{thread}/fork", json={})
    for by in "day", "department", "agent", "model", "user":
        report = admin.ok("GET", "/admin/usage", params={"by": by, "department_id": department})
        [group] = report["items"]
        assert report["total"].items() <= group.items()
    assert (group["key"], group["name"]) == (user.id, user.username)
    expected = {"runs": 3, "calls": 3, "errors": 1, "input_tokens": 11, "cost": 0.021, "cache_hit_rate": 0}
    assert expected.items() <= group.items()
    assert group["tokens"] > 16 + len(model.bodies[-1]) // 4
    assert user.ok("GET", "/usage")["this_month"] == report["total"]
    assert admin.all("/admin/usage", by="user", limit=1) == admin.all("/admin/usage", by="user")
    assert user.refused("GET", "/admin/usage")[0] == 403
    for bad in "by=thread", "first_day=x", "first_day=2027-02-01&last_day=2027-01-01":
        assert admin.refused("GET", f"/admin/usage?{bad}")[0] == 400


def test_a_models_capacity_holds_across_nodes(user, elsewhere, add_model):
    model = add_model(max_concurrent_calls=1, max_queued_calls=0)
    model.will(["busy", HANG])
    with user.sending(thread := user.create("/threads"), "a") as frames:
        frames.until_text("busy")
        eventually(lambda: elsewhere.post(f"/threads/{user.create('/threads')}/runs", json={"text": "b"}).is_error)
        elsewhere.ok("POST", f"/threads/{thread}/cancel")


async def test_a_persons_limits_hold_across_nodes(node, other_node, model):
    await new_model(node, model)
    limits = {"max_runs_per_user": 1, "max_runs_per_user_per_minute": 2}
    await node.catalogue.update(Settings, SETTINGS_ID, limits, None)
    await other_node.catalogue.refresh()
    user = await new_user(node)
    here, there = await new_thread(node, user.id), await new_thread(other_node, user.id)
    model.will([HANG])
    await node.chat.send(here, user, Say("a"))
    await other_node.peers.refresh()
    with pytest.raises(RateLimited, match="in progress"):
        await other_node.chat.send(there, user, Say("b"))
    await node.chat.stop(here, user.id)
    await other_node.chat.send(there, user, Say("b"))
    await other_node.chat.stop(there, user.id)
    with pytest.raises(RateLimited, match="a minute"):
        await other_node.chat.send(there, user, Say("c"))


async def test_an_agents_limits(node, model):
    await new_model(node, model)
    user = await new_user(node)
    limited = Agent("a", "", max_concurrent_runs=1, max_tokens_per_run=30, visibility="everyone")
    agent = await node.catalogue.create(uuid4(), limited, None)
    first, second = node.threads.handle(uuid4()), node.threads.handle(uuid4())
    for stream in first, second:
        await stream.change(lambda change: change.add(ThreadCreated(user.id, None, agent_id=agent.id)))
    model.will([go_on := threading.Event(), use("list_files")], [use("list_files", pattern="a")])
    await node.chat.send(first, user, Say("a"))
    with pytest.raises(RateLimited, match="This agent"):
        await node.chat.send(second, user, Say("b"))
    go_on.set()
    await soon(lambda: first.state.last_exit)
    assert (first.state.last_exit.error_code, len(model.bodies)) == ("run.token_limit", 2)


def test_usage_names_an_agent_only_if_it_is_shared(server, user, add_model):
    add_model()
    agent = user.create("/agents", name="求职信", system_prompt="")
    user.say(user.create("/threads", agent_id=agent), "go")
    for visibility, name in ("private", None), ("everyone", "求职信"):
        user.ok("PATCH", f"/agents/{agent}", json={"visibility": visibility})
        [group] = server.admin.all("/admin/usage", by="agent", user_id=user.id)
        assert (group["key"], group["name"]) == (agent, name)


def test_a_quota_or_a_default_must_point_at_something(server, department, add_model):
    admin, path, nothing = server.admin, f"/admin/departments/{department}", str(uuid4())
    for noun in "user", "department":
        quota = {"name": "q", f"{noun}_id": nothing, "daily_tokens": 1}
        assert admin.refused("POST", "/admin/quotas", json=quota) == (400, f"{noun}.unknown")
    for noun in "model", "agent":
        for address in path, "/admin/settings":
            assert admin.refused("PATCH", address, json={f"default_{noun}_id": nothing}) == (400, f"{noun}.unknown")
    default = {"default_model_id": add_model().id}
    admin.ok("PATCH", path, json=default)
    admin.ok("DELETE", f"/admin/models/{default['default_model_id']}")
    assert admin.ok("PATCH", path, json=default | {"rules": "简短"})["rules"] == "简短"
