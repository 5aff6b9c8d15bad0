from datetime import timedelta
from uuid import uuid4

import pytest

from domain.errors import Unauthenticated
from domain.identity.permissions import Permission
from tests.support.model import HANG
from tests.support.nodes import new_user
from tests.support.postgres import dump
from tests.support.server import PASSWORD, Client
from tests.support.waiting import eventually, soon

REQUIRED = 401, "auth.required"
FROM_PAGE = {"x-requested-with": "page"}


def test_a_refresh_token_rotates_and_an_old_one_ends_the_session(server, user, auditor):
    def refresh(tokens):
        return Client(server).post("/auth/refresh", json={"refresh_token": tokens["refresh_token"]}).json()

    first = Client(server).ok("POST", "/auth/login", json={"username": user.username, "password": PASSWORD})
    second = refresh(first)
    assert first["refresh_token"] != second["refresh_token"] == refresh(first)["refresh_token"]  # a second tab
    assert refresh({"refresh_token": second["refresh_token"].replace(".1.", ".2.")})["code"] == "auth.required"
    client = Client(server, (third := refresh(second))["access_token"])
    assert client.all("/threads") == []
    assert refresh(first)["code"] == refresh(third)["code"] == "auth.required"
    assert client.refused("GET", "/threads") == REQUIRED
    assert "session.replayed" in [entry["action"] for entry in auditor.all("/audit/log", resource_id=user.id)]
    assert user.all("/threads") == []


def test_a_page_renews_its_cookies_and_never_sees_a_token(server, user):
    credentials, browser = {"username": user.username, "password": PASSWORD}, Client(server)
    form = {"origin": "http://elsewhere.test", "content-type": "text/plain"}
    assert browser.refused("POST", "/auth/login", json=credentials, headers=form) == (403, "auth.csrf")
    browser.ok("POST", "/auth/login", json=credentials)
    browser.cookies.delete("lobster_session")
    assert browser.refused("POST", "/auth/refresh", json={}) == (403, "auth.csrf")
    renewed = browser.ok("POST", "/auth/refresh", json={}, headers=FROM_PAGE)
    assert (renewed["access_token"], renewed["refresh_token"]) == (None, None)
    assert browser.ok("GET", "/auth/me")["id"] == user.id


async def test_a_token_is_checked_without_a_query_and_ends_on_every_node(node, other_node, monkeypatch):
    sessions, there = node.identity.sessions, other_node.identity
    session = await sessions.open(user := await new_user(node), "password", timedelta(hours=1))
    assert there.sessions.bearers.read(sessions.tokens(session, timedelta(0)).access) is None
    bearer = there.sessions.bearers.read(sessions.tokens(session, timedelta(minutes=1)).access)
    hints = []
    other_node.log.hint_listeners.append(hints.append)
    await node.log.pool.execute("notify log, 'last'")
    await soon(lambda: "last" in hints)
    await there.gate.user_of(bearer)
    with monkeypatch.context() as patched:
        patched.setattr(other_node.log, "pool", None)
        assert (await there.gate.user_of(bearer, Permission.CHAT)).id == user.id
    await sessions.end(user.id)
    await soon(lambda: "sessions" in hints)
    with pytest.raises(Unauthenticated):
        await there.gate.user_of(bearer)


def test_a_reset_is_shown_to_its_owner_until_they_choose_a_password(server, user):
    server.admin.ok("PATCH", f"/admin/users/{user.id}", json={"password": "given by an admin"})
    server.admin.ok("PATCH", f"/admin/users/{user.id}", json={"password_reset_at": None, "generation": 1})
    assert user.refused("GET", "/auth/me") == REQUIRED
    user = server.sign_in(user.username, "given by an admin")
    assert user.ok("GET", "/auth/me")["password_reset_at"]
    change = {"current_password": "a guess", "new_password": "my own phrase"}
    assert user.refused("POST", "/auth/password", json=change) == (400, "auth.wrong_password")
    session = user.ok("POST", "/auth/password", json=change | {"current_password": "given by an admin"})
    assert user.refused("GET", "/auth/me") == REQUIRED
    assert Client(server, session["access_token"]).ok("GET", "/auth/me")["password_reset_at"] is None
    assert server.sign_in(user.username, "my own phrase").id == user.id


def test_an_api_token_is_bound_by_its_scopes_its_owner_and_its_deletion(server, user):
    owner, wanted = server.new_account("user", "admin"), {"name": "月报 script", "scopes": ["model:read", "chat:use"]}
    assert user.refused("POST", "/auth/tokens", json=wanted) == (403, "auth.forbidden")
    assert owner.refused("POST", "/auth/tokens", json=wanted | {"expires_in_days": 10**12})[1] == "api_token.too_long"
    made = owner.ok("POST", "/auth/tokens", json=wanted)
    script = Client(server, made["token"])
    script.ok("GET", "/admin/models")
    assert script.refused("GET", "/admin/users") == (403, "auth.forbidden")
    assert script.refused("POST", "/auth/tokens", json=wanted) == (403, "auth.session_required")
    assert owner.all("/auth/tokens") == [made | {"token": None}]
    assert "月报".encode() not in dump(server.database_url)
    server.admin.ok("PATCH", f"/admin/users/{owner.id}", json={"roles": ["user"]})
    assert script.refused("GET", "/admin/models") == (403, "auth.forbidden")
    assert user.refused("DELETE", f"/auth/tokens/{made['id']}") == (404, "api_token.not_found")
    owner.ok("DELETE", f"/auth/tokens/{made['id']}")
    assert script.refused("GET", "/threads") == REQUIRED


@pytest.mark.parametrize("change", [{"enabled": False}, {"roles": []}], ids=str)
def test_losing_access_closes_open_streams_and_stops_the_run(server, user, thread, model, change):
    model.will(["Half", HANG])
    with user.following(user.create("/threads")) as idle, user.sending(thread, "go") as frames:
        frames.until_text("Half")
        server.admin.ok("PATCH", f"/admin/users/{user.id}", json=change)
        frames.to_end()
        idle.to_end()
    eventually(model.hung_up.is_set)
    server.admin.ok("PATCH", f"/admin/users/{user.id}", json={"enabled": True, "roles": ["user"]})
    assert server.sign_in(user.username).exits(thread) == ["cancelled"]


def test_a_command_restores_an_administrator(server, user, auditor):
    server.admin.ok("POST", f"/admin/users/{user.id}/disable")
    for name in user.username, uuid4().hex:
        done = server.run("restore-admin", name, "--password", "back in again")
        assert done.returncode == 0, done.stderr
        assert server.sign_in(name, "back in again").ok("GET", "/auth/me")["roles"] == ["admin", "user"]
        assert auditor.ok("GET", "/audit/flagged")["items"][0]["details"]["user_agent"] == "lobster restore-admin"
