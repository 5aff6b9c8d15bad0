from uuid import uuid4

from tests.support.server import PASSWORD, unused_port


def names(client, path, **query):
    return {item["id"]: item["name"] for item in client.all(path, **query)}


def test_people_are_found_by_part_of_either_name(server, user):
    username = uuid4().hex
    person = server.admin.create("/admin/users", username=username, password=PASSWORD, display_name="欧阳Wen")

    for text in "阳wEN", username[4:20]:
        assert names(server.admin, "/admin/names", kind="user", q=text) == {person: f"欧阳Wen ({username})"}
    assert user.get("/admin/names").status_code == 403
    assert server.admin.get("/admin/names", params={"kind": "mcp_credential"}).json()["code"] == "request.invalid"


def test_only_auditors_get_the_name_of_what_is_personal_and_a_thread_has_none(server, user, auditor, thread):
    agent = user.create("/agents", name="Divorce papers", system_prompt="Help.")
    ids = [user.id, agent, thread, str(uuid4())]

    assert names(server.admin, "/admin/names", id=ids) == {user.id: user.username}
    assert names(auditor, "/audit/names", id=ids) == {user.id: user.username, agent: "Divorce papers"}
    assert auditor.all("/audit/log", actor_id=auditor.id, action="audit.names_read")


def test_tools_have_titles_in_both_consoles(server, user, auditor):
    titles = server.admin.all("/admin/names/tools")

    assert {"name": "read_file", "title": "Read file", "title_zh": "读取文件"} in titles
    assert auditor.all("/audit/names/tools") == titles
    assert user.get("/admin/names/tools").status_code == 403


def test_records_are_listed_newest_first_on_request(user, auditor, thread):
    for text in "one", "two", "three":
        user.say(thread, text)
    calls = auditor.all("/audit/calls", thread_id=thread, purpose="reply")

    assert len(calls) == 3
    assert auditor.all("/audit/calls", thread_id=thread, purpose="reply", order="newest_first", limit=2) == calls[::-1]


def test_projections_are_shown_at_the_head_of_the_log(server):
    statuses = server.admin.all("/admin/projections")

    assert {"views", "search"} <= {status["name"] for status in statuses}
    assert all(status["position"] == status["head"] > 0 and status["failure"] is None for status in statuses)


def test_a_provider_that_cannot_be_reached_fails_its_test_without_signing_the_admin_out(server):
    fields = {"issuer": f"https://127.0.0.1:{unused_port()}", "client_id": "lobster", "enabled": False}
    provider = server.admin.create("/admin/oidc-providers", name=uuid4().hex, **fields)

    reply = server.admin.post(f"/admin/oidc-providers/{provider}/test")

    assert reply.json()["code"] == "provider.failed"
    assert reply.status_code != 401
