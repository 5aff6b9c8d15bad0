"""Who sees, and who changes, which agent."""

from uuid import uuid4

import pytest

NOT_FOUND = 404, "agent.not_found"


def seen(person, **filters):
    return [item["id"] for item in person.all("/agents", **filters)]


def test_an_agent_is_its_owners_alone_until_it_is_shared_and_even_then_its_prompt_is(server, user, person, agent):
    path, other = f"/agents/{(id := agent(user, starter_prompts=['付款']))}", person()
    assert id in seen(user) and id not in seen(other) + seen(server.admin)
    assert other.refused("GET", path) == other.refused("POST", "/threads", json={"agent_id": id}) == NOT_FOUND

    user.ok("PATCH", path, json={"visibility": "everyone"})
    assert id in seen(other) and user.ok("GET", path)["system_prompt"] == "You pay invoices."
    for reader in other, server.admin:
        entry = reader.ok("GET", path)
        assert entry["starter_prompts"] == ["付款"] and "system_prompt" not in entry
    for reader, base in (other, path), (server.admin, path), (server.admin, f"/admin{path}"):
        assert reader.refused("GET", f"{base}/history") == reader.refused("DELETE", base) == NOT_FOUND
        assert reader.refused("PATCH", base, json={}) == NOT_FOUND
        assert reader.refused("POST", f"{base}/roll-back", json={"to_version": 1}) == NOT_FOUND
    assert server.admin.refused("GET", f"/admin{path}") == NOT_FOUND
    assert id not in server.admin.get("/admin/agents").text + server.admin.get("/admin/configuration/export").text


def test_an_administrator_withdraws_a_shared_agent_without_reading_it(server, user, agent):
    shared, private = agent(user, visibility="everyone"), agent(user)
    listed = str(server.admin.all("/admin/shared-agents"))
    assert shared in listed and private not in listed and "invoices" not in listed
    server.admin.ok("POST", f"/admin/shared-agents/{shared}/withdraw")
    assert shared in seen(user) and shared not in seen(server.admin)


def test_chosen_roles_departments_and_people_see_it(server, user, person, department, role, agent):
    top, buyers = department(), role("chat:use", "agent:read")
    chosen = [person(), person(roles=[buyers]), person(department_id=department(parent_id=top))]
    audience = {"user_ids": [chosen[0].id], "roles": [buyers], "department_ids": [top]}
    id = agent(server.admin, "/admin/agents", visibility="chosen", status="draft", **audience)
    assert id in seen(server.admin) and not any(id in seen(one) for one in chosen)
    server.admin.ok("PATCH", f"/admin/agents/{id}", json={"status": "published"})
    assert all(id in seen(one) for one in chosen) and id not in seen(user)


def test_making_and_sharing_each_need_their_permission(person, role, agent):
    maker = person(roles=[role("agent:read", "agent:create")])
    fields, forbidden = {"name": "x", "system_prompt": ""}, (403, "auth.forbidden")
    assert person(roles=[role("agent:read")]).refused("POST", "/agents", json=fields) == forbidden
    assert maker.refused("POST", "/agents", json=fields | {"visibility": "everyone"}) == forbidden
    assert maker.refused("POST", "/admin/agents", json=fields) == forbidden
    draft = agent(maker, visibility="everyone", status="draft")
    assert maker.refused("PATCH", f"/agents/{draft}", json={"status": "published"}) == forbidden


def test_names_are_unique_for_one_owner_and_ownership_cannot_be_set(server, user, person, agent):
    name, other = f"Clerk {uuid4().hex}", person()
    mine, system = agent(user, name=name, owner_id=other.id), agent(server.admin, "/admin/agents", name=name)
    agent(other, name=name)
    assert user.ok("PATCH", f"/agents/{mine}", json={"owner_id": None})["owner_id"] == user.id
    assert [one["id"] for one in server.admin.all("/admin/agents", name=name.upper())] == [system]
    taken = user.post("/agents", json={"name": name.upper(), "system_prompt": ""})
    assert taken.status_code == 409 and name.upper() in taken.text and user.id not in taken.text


@pytest.mark.parametrize(
    ("noun", "fields"),
    [
        ("model", {"fast_model_id": str(uuid4())}),
        ("tool", {"tools": ["reed_file"]}),
        ("skill", {"skill_ids": [str(uuid4())]}),
        ("role", {"roles": ["nobody"]}),
        ("department", {"department_ids": [str(uuid4())]}),
    ],
)
def test_a_reference_to_nothing_is_refused(server, noun, fields):
    refusal = server.admin.refused("POST", "/admin/agents", json={"name": "x", "system_prompt": "", **fields})
    assert refusal[1] == f"{noun}.unknown"


def test_the_catalogue_is_searched_in_both_languages(user, agent):
    described = agent(user, name="A helper", description="帮你做合同审查。Reviews contracts.", tags=["法务"])
    named = agent(user, name="合同审查助手", tags=["法务", "Legal"])
    archived = agent(user, name="旧合同", status="archived")
    assert seen(user, q="合同") == seen(user, q="审查　合同") == [named, described]
    assert seen(user, q="ＣＯＮＴＲＡＣＴ 法务") == [described]
    assert seen(user, tag="legal") == [named]
    assert seen(user, q="invoices") == []  # the prompt is not searched
    assert set(seen(user, mine=True, limit=2)) == {described, named, archived}
    assert {"name": "法务", "agents": 2} in user.all("/agents/tags")


def test_a_system_agent_has_history_and_travels_in_an_export(server, agent):
    admin = server.admin
    path = f"/admin/agents/{(id := agent(admin, '/admin/agents'))}"
    exported = admin.ok("GET", "/admin/configuration/export", params={"kind": "agent"})
    admin.ok("PATCH", path, json={"system_prompt": "Other.", "version": 1})
    assert admin.refused("PATCH", path, json={"icon": "🦞", "version": 1}) == (409, "configuration.changed")
    assert admin.ok("POST", f"{path}/roll-back", json={"to_version": 1})["system_prompt"] == "You pay invoices."
    assert len(admin.all(f"{path}/history")) == 3
    admin.ok("DELETE", path)
    assert id not in seen(admin)
    admin.ok("POST", "/admin/configuration/import", json=exported)
    assert id in seen(admin)
