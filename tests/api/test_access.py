import re
from uuid import uuid4

import httpx

from tests.support.model import use
from tests.support.server import PASSWORD, Client, Server


def operations(server):
    document = httpx.get(server.url + "/api/openapi.json").json()
    return [
        (method.upper(), path.removeprefix("/api/v1"))
        for path, item in document["paths"].items()
        for method in item
        if path.startswith("/api/v1")
    ]


def test_every_route_needs_its_role(server, user, auditor):
    needs = {"/admin": server.new_account("admin"), "/audit": auditor, "/": user}
    for method, path in operations(server):
        if path in ("/auth/login", "/auth/setup"):
            continue
        address = re.sub(r"{\w+}", str(uuid4()), path)
        assert Client(server).refused(method, address) == (401, "auth.required"), path
        if not path.startswith("/auth"):
            allowed = next(client for prefix, client in needs.items() if path.startswith(prefix))
            for client in needs.values():
                assert (client.request(method, address).status_code == 403) == (client is not allowed), path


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
