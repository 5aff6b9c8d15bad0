"""What an agent makes of a run."""

import threading
from uuid import uuid4

import pytest

from tests.support.model import HANG, use
from tests.support.skills import manifest
from tests.support.tools import offered


def skill(owner, path, name, body="Read it twice.", **params):
    files = {"files": ("SKILL.md", manifest(name, body=body))}
    return owner.ok("POST", path, files=files, params=params)["id"]


@pytest.fixture
def told(model, model_id):
    """The system message of a run in a new thread."""

    def run(person, **fields):
        assert person.say(person.create("/threads", model_id=model_id, **fields), "Hello").exit_reason == "normal"
        return model.last_heard("system")[0]

    return run


def test_a_new_agent_works_at_once_with_all_tools_unless_it_lists_its_own(user, model, agent, told):
    assert "You pay invoices." in told(user, agent_id=agent(user)) and "write_file" in offered(model)
    system = told(user, agent_id=agent(user, tools=["read_file"]))
    assert offered(model).keys() == {"read_file"} and "# Skills" not in system


def test_a_tool_that_is_kept_for_a_department_comes_with_no_agent(server, user, person, department, model, agent, told):
    top = department()
    member = person(department_id=department(parent_id=top))
    id = agent(member, tools=["read_file", "list_skills"], visibility="everyone")
    kept = server.admin.ok("PATCH", "/admin/tools/list_skills", json={"department_ids": [top]})
    try:
        told(member, agent_id=id)
        assert offered(model).keys() == {"read_file", "list_skills"}
        told(user, agent_id=id)
        assert offered(model).keys() == {"read_file"}
        stale = {"enabled": False, "version": kept["version"] - 1}
        assert server.admin.refused("PATCH", "/admin/tools/list_skills", json=stale)[0] == 409
    finally:
        server.admin.ok("DELETE", f"/admin/tool-policies/{kept['policy_id']}")


def test_a_departments_model_is_chosen_only_in_and_under_it(server, user, person, department, model, agent):
    top = department()
    member, theirs = person(department_id=department(parent_id=top)), server.new_model(model, department_id=top)
    shared = agent(member, model_id=theirs, visibility="everyone")
    assert theirs in str(member.all("/models")) and theirs not in str(user.all("/models"))
    assert user.refused("POST", "/threads", json={"agent_id": shared, "model_id": theirs}) == (404, "model.not_found")
    own = {"name": "x", "system_prompt": "", "model_id": theirs}
    assert user.refused("POST", "/agents", json=own)[1] == "model.unknown"
    server.admin.ok("DELETE", f"/admin/models/{theirs}")
    member.ok("PATCH", f"/agents/{shared}", json={"visibility": "private"})


def test_sharing_an_agent_shares_no_skill(server, user, person, department, agent, told):
    top = department()
    owner, colleague = person(department_id=top), person(department_id=department(parent_id=top))
    skill_ids = [skill(owner, "/skills", "my-own"), skill(server.admin, "/admin/skills", "our-own", department_id=top)]
    id = agent(owner, skill_ids=skill_ids, visibility="everyone")

    def skills_of(one):
        system = told(one, agent_id=id)
        return [name for name in ("my-own", "our-own", "meeting-minutes") if name in system]

    assert [skills_of(one) for one in (owner, colleague, user)] == [["my-own", "our-own"], ["our-own"], []]
    borrowing = {"name": "x", "system_prompt": "", "skill_ids": skill_ids}
    assert colleague.refused("POST", "/agents", json=borrowing)[1] == "skill.unknown"


def test_rules_are_inherited_and_the_run_records_what_it_used(
    server, user, auditor, person, department, model, model_id, agent, told
):
    top = department(rules="Quote in yuan.")
    member = person(department_id=(team := department(parent_id=top, rules="Cite the order.")))
    template = server.admin.create(
        "/admin/templates", name=uuid4().hex, layer="skeleton", text="You serve Finance.", department_id=top
    )
    policy = server.admin.create("/admin/tool-policies", name="list_files")
    own_skill, id = skill(member, "/skills", "mine"), agent(member)
    member.ok("PATCH", f"/agents/{id}", json={"icon": "🦞"})
    member.say(thread := member.create("/threads", model_id=model_id, agent_id=id), "Hello")
    server.admin.ok("DELETE", f"/admin/tool-policies/{policy}")

    system = model.last_heard("system")[0]
    places = [system.index(text) for text in ("You serve Finance.", "in yuan", "the order", "pay invoices")]
    assert places == sorted(places) and places[0] == 0
    [started] = [e["data"] for e in auditor.all(f"/audit/threads/{thread}/events") if e["topic"] == "run.started.v1"]
    used = {tuple(one) for one in started["configuration"]}
    assert used >= {(id, 2), (top, 1), (team, 1), (template, 1), (own_skill, 1), (policy, 1)}
    assert "Finance" not in (outsiders := told(user)) and "yuan" not in outsiders


def test_the_default_is_the_nearest_that_the_person_may_use(server, user, person, department, agent):
    common, ours, hidden = (
        agent(server.admin, "/admin/agents", visibility=v) for v in ("everyone",) * 2 + ("private",)
    )
    member = person(department_id=department(parent_id=department(default_agent_id=ours), default_agent_id=hidden))
    server.configure(default_agent_id=common)
    try:
        assert [one.ok("POST", "/threads")["agent_id"] for one in (member, user)] == [ours, common]
        assert member.ok("GET", "/agents/default")["agent"]["id"] == ours
        assert member.ok("POST", "/threads", json={"agent_id": None})["agent_id"] is None
    finally:
        server.configure(default_agent_id=None)


@pytest.mark.parametrize("change", [{"status": "archived"}, {"visibility": "private"}, None])
def test_a_run_outlasts_its_agent_and_the_thread_goes_on_with_another(user, person, model, model_id, agent, change):
    owner, go_on = person(), threading.Event()
    id = agent(owner, visibility="everyone")
    thread = user.create("/threads", model_id=model_id, agent_id=id)
    model.will(["Looking.", go_on, use("list_files")], ["Done."])
    with user.sending(thread, "Hello") as frames:
        frames.until_text("Looking")
        owner.ok("PATCH" if change else "DELETE", f"/agents/{id}", json=change)
        go_on.set()
        assert frames.to_end().exit_reason == "normal" and "invoices" in model.last_heard("system")[0]

    assert user.refused("POST", f"/threads/{thread}/runs", json={"text": "More"}) == (409, "agent.unavailable")
    assert user.transcript(thread)[-1] == ("assistant", "Done.")
    assert user.refused("PATCH", f"/threads/{thread}", json={"agent_id": id})[0] == 404
    user.ok("PATCH", f"/threads/{thread}", json={"agent_id": agent(user, system_prompt="You file letters.")})
    assert user.say(thread, "More").exit_reason == "normal" and "You file letters." in model.last_heard("system")[0]


def test_after_a_crash_no_run_goes_on_without_its_agent(own_server, model, agent):
    admin = own_server.admin
    kept, lost = agent(admin, tools=["read_file"]), agent(admin)
    thread = admin.create("/threads", model_id=own_server.new_model(model), agent_id=lost)
    model.will(["Looking.", HANG])
    with admin.sending(thread, "Hello") as frames:
        frames.until_text("Looking")
    admin.ok("DELETE", f"/agents/{lost}")
    own_server.kill()
    own_server.start()
    with admin.following(thread) as frames:
        frames.until_runs_end()
    assert admin.exits(thread) == ["interrupted"]
    assert [one["id"] for one in admin.all("/agents")] == [kept]


def test_a_skill_is_switched_and_rolled_back_by_those_who_may_write(server, person, department, role):
    admin, reader, top = server.admin, person(roles=[role("skill:read")]), department()
    for body in "First.", "Second.":
        path = f"/admin/skills/{skill(admin, '/admin/skills', 'checks', body, department_id=top)}"
    assert reader.refused("POST", f"{path}/disable")[0] == reader.refused("DELETE", path)[0] == 403
    assert admin.ok("POST", f"{path}/disable")["enabled"] is False
    assert admin.ok("POST", f"{path}/roll-back", json={"to_version": 1, "version": 3})["enabled"] is True
    assert reader.ok("GET", path)["body"] == "First."
    assert admin.refused("DELETE", path, params={"version": 3}) == (409, "configuration.changed")
    nowhere = {"files": {"files": ("SKILL.md", manifest())}, "params": {"department_id": str(uuid4())}}
    assert admin.refused("POST", "/admin/skills", **nowhere)[1] == "department.unknown"


@pytest.mark.parametrize("lost", ["role", "department", "permission"])
def test_a_run_stops_when_its_owner_loses_what_its_tools_came_with(
    server, person, department, role, model, model_id, agent, lost
):
    name = role("chat:use", "agent:read")
    member = person(roles=[name, role()], department_id=department())
    id = agent(server.admin, "/admin/agents", visibility="everyone")
    path, change = {
        "role": (f"users/{member.id}", {"roles": [name]}),
        "department": (f"users/{member.id}", {"department_id": department()}),
        "permission": (f"roles/{server.admin.all('/admin/roles', name=name)[0]['id']}", {"permissions": ["chat:use"]}),
    }[lost]
    model.will(["Looking.", HANG])
    with member.sending(member.create("/threads", model_id=model_id, agent_id=id), "Hello") as frames:
        frames.until_text("Looking")
        server.admin.ok("PATCH", f"/admin/{path}", json=change)
        assert frames.to_end().exit_reason == "cancelled"
