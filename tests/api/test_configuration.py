from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from domain.settings import SETTINGS_ID
from tests.support.model import Refuse
from tests.support.postgres import dump
from tests.support.server import PASSWORD

KEY = "sk-0a1b2c3d4e5f6a7b"


def test_a_key_is_sent_to_its_model_and_shown_nowhere(server, user, model):
    path = f"/admin/models/{(model_id := server.new_model(model, api_key=KEY))}"
    shown = server.admin.ok("GET", path)
    del shown["id"]
    server.admin.ok("PATCH", path, json=shown | {"name": uuid4().hex})  # as a form would, with the mask
    model.will(Refuse(401, f"{KEY} is wrong"))
    frames = user.say(user.create("/threads", model_id=model_id), "go")
    assert model.headers[0]["authorization"] == f"Bearer {KEY}"
    assert KEY not in str([shown, frames.seen, server.admin.all(path + "/history"), server.output])
    assert KEY.encode() not in dump(server.database_url)


def test_a_stored_key_does_not_follow_a_new_address(server, model):
    path, moved = f"/admin/models/{server.new_model(model, api_key=KEY)}", {"base_url": model.url + "/other"}
    assert server.admin.refused("PATCH", path, json=moved) == (400, "model.key_required")
    assert server.admin.ok("PATCH", path, json=moved | {"api_key": None})["api_key"] is None


def test_changes_have_a_history_and_a_stale_one_is_refused(server, model):
    path = f"/admin/models/{server.new_model(model)}"
    for size in 1000, 1000, 2000:
        server.admin.ok("PATCH", path, json={"context_window": size})
    assert [r["value"]["context_window"] for r in server.admin.all(path + "/history", limit=2)] == [None, 1000, 2000]
    assert server.admin.refused("PATCH", path, json={"context_window": 1, "version": 2}) == (
        409,
        "configuration.changed",
    )


def test_a_name_has_one_holder_and_is_free_again_once_removed(server):
    name = f"Li-{uuid4().hex}"

    def create(username):
        return server.admin.post("/admin/users", json={"username": username, "password": PASSWORD})

    with ThreadPoolExecutor() as pool:
        replies = sorted(pool.map(create, [name, name.upper(), f" {name}", name]), key=lambda r: r.status_code)
    assert [reply.status_code for reply in replies] == [201, 409, 409, 409]
    server.admin.ok("DELETE", f"/admin/users/{replies[0].json()['id']}")
    assert create(name).status_code == 201


@pytest.mark.parametrize(
    "fields",
    [
        {"base_url": "localhost:8000"},
        {"base_url": "http://a:b@host/v1"},
        {"base_url": "http://h:port"},
        {"base_url": "http://a b/\0"},
        {"api_key": "a\nb"},
        {"name": " "},
        {"context_window": 0},
    ],
    ids=str,
)
def test_a_bad_profile_is_refused_when_it_is_made_or_changed(server, model, fields):
    good = {"name": uuid4().hex, "protocol": "openai", "base_url": model.url, "model": "m"}
    assert server.admin.refused("POST", "/admin/models", json=good | fields) == (400, "request.invalid")
    assert server.admin.refused("PATCH", f"/admin/models/{server.new_model(model)}", json=fields) == (
        400,
        "request.invalid",
    )


def test_one_kinds_route_does_not_reach_another_kind(server, user):
    for method in "GET", "PATCH", "DELETE":
        assert server.admin.refused(method, f"/admin/models/{user.id}", json={}) == (404, "model.not_found")


def test_an_administrator_cannot_lock_themselves_out(server):
    admin = server.new_account("admin")
    for change in {"roles": ["user"]}, {"enabled": False}, {"password": None}:
        assert admin.refused("PATCH", f"/admin/users/{admin.id}", json=change) == (409, "user.own_access")


def test_a_roll_back_is_a_new_version_and_a_stale_one_is_refused(server, model):
    path = f"/admin/models/{server.new_model(model, api_key=KEY)}"
    first = server.admin.ok("GET", path)
    server.admin.ok("PATCH", path, json={"tier": "fast", "context_window": 9})
    assert server.admin.ok("POST", path + "/disable")["enabled"] is False
    assert server.admin.refused("POST", path + "/roll-back", json={"to_version": 1, "version": 2})[0] == 409
    assert server.admin.refused("POST", path + "/roll-back", json={"to_version": 9}) == (404, "version.not_found")
    assert server.admin.ok("POST", path + "/roll-back", json={"to_version": 1}) == first | {"version": 4}
    assert [item["id"] for item in server.admin.all("/admin/models", name=first["name"].upper())] == [first["id"]]
    assert server.admin.refused("DELETE", path, params={"version": 3}) == (409, "configuration.changed")
    server.admin.ok("DELETE", path, params={"version": 4})


def test_configuration_moves_to_another_installation_whole_and_without_secrets(server, own_server, model):
    admin, model_id = own_server.admin, own_server.new_model(model, api_key=KEY)
    team, top = (admin.create("/admin/departments", name=uuid4().hex, default_model_id=model_id) for _ in range(2))
    admin.ok("PATCH", f"/admin/departments/{team}", json={"parent_id": top})  # so the child comes first in the file
    file = admin.ok("GET", "/admin/configuration/export")
    assert KEY not in str(file) and {item["id"] for item in file["items"]} == {model_id, team, top}

    def with_one_more(kind, id=None, **value):
        return file | {"items": [*file["items"], {"kind": kind, "id": id or str(uuid4()), "value": value}]}

    for bad in (
        with_one_more("department", name="a", parent_id=str(uuid4())),
        with_one_more("department", str(SETTINGS_ID), name="a"),
        with_one_more("department", server.admin.id, name="a"),
        with_one_more("user", username="a", password=PASSWORD),
        with_one_more("settings"),
        with_one_more("skill", key="k", shelf={"scope": "system"}, name="a", description="b"),
        with_one_more("no such kind"),
    ):
        assert server.admin.refused("POST", "/admin/configuration/import", json=bad)[0] in (400, 404)
        assert server.admin.refused("GET", f"/admin/models/{model_id}")[0] == 404
    assert server.new_account("account_admin").refused("POST", "/admin/configuration/import", json=file)[0] == 403

    for _ in range(2):
        server.admin.ok("POST", "/admin/configuration/import", json=file)
        assert server.admin.ok("GET", f"/admin/departments/{team}")["parent_id"] == top
        shown = server.admin.ok("GET", f"/admin/models/{model_id}")
        assert (shown["version"], shown["api_key"]) == (1, None)
    server.admin.ok("DELETE", f"/admin/models/{model_id}")
