import re
from uuid import uuid4

import pytest

from app.api.application import create_app
from domain.identity.permissions import BUILT_IN_ROLES
from tests.support.model import use
from tests.support.server import PASSWORD, Client, Server


def operations(server):
    document = Client(server).get(server.url + "/api/openapi.json").json()
    return [
        (method.upper(), path.removeprefix("/api/v1"))
        for path, item in document["paths"].items()
        for method in item
        if path.startswith("/api/v1")
    ]


def declared_rules():
    """Fails for a route that declares none."""
    return {
        (method, route.path_format.removeprefix("/api/v1")): handler.opt["rule"]
        for route in create_app(None, None).routes
        if route.path.startswith("/api/v1")
        for handler in route.route_handlers
        for method in handler.http_methods - {"OPTIONS"}
    }


@pytest.mark.filterwarnings("ignore::litestar.exceptions.LitestarDeprecationWarning")
def test_every_route_declares_a_rule_and_keeps_it(server):
    rules, anonymous = declared_rules(), Client(server)
    assert set(rules) == set(operations(server))
    callers = {role: server.new_account(role) for role in BUILT_IN_ROLES}
    for (method, path), rule in sorted(rules.items(), key=lambda route: route[0][1] == "/auth/logout"):
        if rule == "public":
            assert re.match("/auth/(login|setup|refresh|providers)", path)
            continue
        address = re.sub(r"{\w+}", str(uuid4()), path.replace("{version}", "1"))
        assert anonymous.refused(method, address) == (401, "auth.required"), path
        statuses = {role: client.request(method, address).status_code for role, client in callers.items()}
        admitted = {role for role, status in statuses.items() if status != 403}
        assert admitted == {role for role, held in BUILT_IN_ROLES.items() if not rule or rule in held}, path
        assert not {401, 500} & set(statuses.values()), path
        if path.startswith("/admin"):
            assert "admin" in admitted and not admitted & {"user", "auditor"}, path
        assert (admitted == {"auditor"}) == path.startswith("/audit"), path


def test_options_is_answered_on_every_path_and_admits_no_other_origin(server):
    anonymous = Client(server)
    for path in {path for _, path in operations(server)}:
        answer = anonymous.options(re.sub(r"{\w+}", str(uuid4()), path.replace("{version}", "1")))
        assert (answer.status_code, answer.headers.get("access-control-allow-origin")) == (204, None), path


def test_no_route_reaches_someone_elses_thread(server, user, thread, model):
    model.will([use("write_file", name="a.md", content="mine"), use("ask_user", question="?")])
    user.say(thread, "go")
    ids = {
        "thread_id": thread,
        "file_id": user.all(f"/threads/{thread}/artifacts")[0]["id"],
        "message_id": user.all(f"/threads/{thread}/messages")[0]["id"],
        "request_id": user.all("/pending-requests")[0]["id"],
    }
    routes = [
        (method, path)
        for method, path in operations(server)
        if re.match(r"/(threads|artifacts|files|pending-requests)/", path)
    ]
    bodies = {
        "runs": {"text": "x"},
        "edit": {"text": "x"},
        "feedback": {"rating": "up"},
        "resolve": {"decision": "reject"},
    }
    bodies["{file_id}"] = {"archived": True}
    assert len(routes) >= 29
    for method, path in routes:
        body = {"json": bodies.get(last := path.rpartition("/")[2], {})}
        body = {"files": {"file": ("a.txt", b"x")}} if last == "files" else body
        assert server.admin.refused(method, path.format(**ids), **body)[0] == 404, path
    assert len(user.exits(thread)) == 1


def test_the_id_of_another_kind_of_stream_is_no_thread(user):
    assert user.refused("GET", f"/threads/{user.id}") == (404, "thread.not_found")
    assert user.ok("GET", "/auth/me")["id"] == user.id


def test_a_cookie_alone_reads_but_changes_nothing(server, user):
    browser = Client(server)
    signed_in = browser.post("/auth/login", json={"username": user.username.upper(), "password": PASSWORD})
    assert "httponly" in signed_in.headers["set-cookie"].lower()
    assert browser.all("/threads") == []
    assert browser.refused("POST", "/threads", json={}) == (403, "auth.csrf")
    assert browser.ok("POST", "/threads", json={}, headers={"x-requested-with": "page"})["id"]


def test_signing_out_disabling_and_a_new_password_each_end_a_session(server):
    ends = [
        lambda user: user.ok("POST", "/auth/logout"),
        lambda user: server.admin.ok("PATCH", f"/admin/users/{user.id}", json={"enabled": False}),
        lambda user: server.admin.ok("PATCH", f"/admin/users/{user.id}", json={"password": "another phrase"}),
        lambda user: server.admin.ok("DELETE", f"/admin/users/{user.id}"),
    ]
    for end in ends:
        end(user := server.new_account())
        assert user.refused("GET", "/threads") == (401, "auth.required")


def test_guessing_a_password_is_throttled(server, user):
    guess = {"username": user.username, "password": "wrong"}
    statuses = [Client(server).refused("POST", "/auth/login", json=guess)[0] for _ in range(11)]
    assert statuses == [401] * 10 + [429]


def test_the_set_up_link_works_once(tmp_path, database):
    with Server(tmp_path, database, admin_password=None) as server:
        account = {"username": "管理员", "password": PASSWORD, "token": re.search(r"token=(\w+)", server.output)[1]}
        visitor = Client(server)
        assert visitor.refused("POST", "/auth/setup", json=account | {"token": "猜"}) == (403, "setup.bad_token")
        visitor.ok("POST", "/auth/setup", json=account)
        assert visitor.ok("GET", "/auth/me")["roles"] == ["admin", "user"]
        assert visitor.refused("POST", "/auth/setup", json=account | {"username": "b"}) == (409, "setup.done")
