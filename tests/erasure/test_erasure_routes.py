import json
from datetime import UTC, datetime, timedelta
from io import BytesIO
from uuid import uuid4
from zipfile import ZipFile

from tests.support.model import use
from tests.support.postgres import query
from tests.support.server import PASSWORD, Client
from tests.support.skills import manifest

ASKED = {"reason": "asked"}


def kinds(streams):
    return sorted(stream["kind"] for stream in streams)


def add_skill(user, body="Read it twice."):
    user.ok("POST", "/skills", files={"files": ("SKILL.md", manifest(body=body))})


def test_forks_and_memories_are_listed_and_go_only_if_asked_for(server, user, thread, model):
    admin = server.admin
    user.say(thread, "hello")
    fork = user.create(f"/threads/{thread}/fork")
    model.will([use("save_memory", text="likes tea")])
    user.say(fork, "remember")
    fork_of_fork = user.create(f"/threads/{fork}/fork")
    assert kinds(admin.ok("GET", f"/admin/threads/{thread}/erasure-preview")["derived"]) == [
        "memory",
        "thread",
        "thread",
    ]

    receipt = admin.ok("POST", f"/admin/threads/{thread}/erase", json=ASKED)
    assert [one["id"] for one in receipt["erased"]] == [thread]
    assert admin.ok("GET", f"/admin/erasures/{receipt['id']}") == receipt
    assert [one["checkpoint"] for one in admin.all("/admin/erasures", subject_id=thread)] == [receipt["checkpoint"]]
    assert thread in (server.data_dir / "checkpoints/erasures").read_text()
    assert {one["id"] for one in user.all("/threads")} == {fork, fork_of_fork}

    assert (
        kinds(admin.ok("POST", f"/admin/threads/{thread}/erase", json=ASKED | {"forks": True})["erased"])
        == ["thread"] * 2
    )
    [memory] = user.all("/memories")
    assert kinds(admin.ok("POST", f"/admin/memories/{memory['id']}/erase", json=ASKED)["erased"]) == ["memory"]
    assert user.all("/threads") == user.all("/memories") == []
    assert admin.refused("POST", f"/admin/threads/{memory['id']}/erase", json=ASKED) == (404, "thread.not_found")


def test_only_auditors_hold_and_a_hold_on_a_person_covers_all_that_they_own(server, user, auditor, thread):
    admin, memory = server.admin, user.create("/memories", text="likes tea")
    person, account = {"subject": "person", "subject_id": user.id, "reason": "案件 7"}, f"/admin/users/{user.id}/erase"
    assert admin.refused("POST", "/audit/holds", json=person)[0] == 403
    assert auditor.refused("POST", "/audit/holds", json=person | {"subject_id": thread})[0] == 404
    on_person = auditor.create("/audit/holds", **person)
    for path in f"/admin/threads/{thread}/erase", f"/admin/memories/{memory}/erase", account:
        assert admin.refused("POST", path, json=ASKED) == (409, "erasure.held")

    on_thread = auditor.create("/audit/holds", subject="thread", subject_id=thread, reason="a case")
    auditor.ok("DELETE", f"/audit/holds/{on_person}")
    admin.ok("POST", f"/admin/memories/{memory}/erase", json=ASKED)
    assert admin.refused("POST", account, json=ASKED) == (409, "erasure.held")
    assert user.ok("GET", f"/threads/{thread}")["id"] == thread
    holds = auditor.all("/audit/holds", owner_id=user.id)
    assert [(hold["reason"], hold["in_force"]) for hold in holds] == [("a case", True), ("案件 7", False)]

    auditor.ok("DELETE", f"/audit/holds/{on_thread}")
    admin.ok("POST", account, json=ASKED)
    assert auditor.refused("POST", "/audit/holds", json=person) == (409, "hold.too_late")


def test_erasing_a_person_takes_all_that_they_own_and_leaves_their_usage(server, user, auditor, thread, model):
    other = server.new_account()
    for person, body in (user, "first"), (user, "second"), (other, "theirs"):
        add_skill(person, body)
    user.create("/memories", text="likes tea")
    user.create("/agents", name="mine", system_prompt="Be brief.")
    user.upload(thread, "a.txt", b"text")
    user.say(thread, "hello")
    user.ok("DELETE", f"/threads/{user.create(f'/threads/{thread}/fork')}")

    erased = server.admin.ok("POST", f"/admin/users/{user.id}/erase", json=ASKED)["erased"]
    assert kinds(erased) == ["account", "agent", "memory", "part", "part", "request_head", "skill", "thread", "thread"]
    ids = [one["id"] for one in erased]
    for table, column in ("stream_keys", "originator_id"), ("secrets", "originator_id"), ("sessions", "user_id"):
        assert query(server.database_url, f"select 1 from {table} where {column} = any(%s::uuid[])", ids) == []
    assert not [folder for id in ids for folder in server.data_dir.rglob(id.replace("-", ""))]
    assert user.refused("GET", "/threads")[0] == 401
    assert user.id not in [account["id"] for account in server.admin.all("/admin/users")]
    assert "review" in [skill["name"] for skill in other.all("/skills")]
    assert [call["output_tokens"] for call in auditor.all("/audit/calls", user_id=user.id)] == [5]
    assert server.admin.create("/admin/users", username=user.username, password=PASSWORD) != user.id
    assert server.admin.ok("POST", f"/admin/users/{user.id}/erase", json=ASKED)["erased"] == []
    assert server.run("verify", "--views").returncode == 0


def test_where_a_person_came_from_is_erased_with_them_and_what_they_did_stays(server, auditor):
    person = server.new_account("admin")
    Client(server).post("/auth/login", json={"username": person.username, "password": "a wrong one"})
    person.create("/admin/departments", name=person.username)
    assert person.refused("GET", "/audit/log")[0] == 403

    def trail():
        entries = auditor.all("/audit/log", actor_id=person.id)
        entries += auditor.all("/audit/log", resource_id=person.id, action="user.sign_in_failed")
        return {entry["action"]: entry["details"] for entry in entries}

    before = trail()
    assert before.keys() == {"user.signed_in", "user.sign_in_failed", "department.created", "request.refused"}
    assert {details["address"] for details in before.values()} == {"127.0.0.1"}
    server.admin.ok("POST", f"/admin/users/{person.id}/erase", json=ASKED)
    personal = {"address", "user_agent", "signed_in_with"}
    assert trail() == {action: {name: was[name] for name in was.keys() - personal} for action, was in before.items()}


def test_so_is_where_their_throttled_sign_in_and_their_replayed_token_came_from(server, user, auditor):
    visitor = Client(server)
    visitor.headers["user-agent"] = browser = uuid4().hex
    credentials = {"username": user.username, "password": PASSWORD}
    first = latest = visitor.ok("POST", "/auth/login", json=credentials)["refresh_token"]
    for _ in range(2):
        latest = visitor.ok("POST", "/auth/refresh", json={"refresh_token": latest})["refresh_token"]
    visitor.post("/auth/refresh", json={"refresh_token": first})
    for _ in range(11):
        visitor.post("/auth/login", json=credentials | {"password": "a wrong one"})

    def traced():
        entries = auditor.ok("GET", "/audit/log")["items"]
        return {entry["action"] for entry in entries if entry["details"].get("user_agent") == browser}

    assert traced() == {"user.signed_in", "session.replayed", "user.sign_in_failed", "request.refused"}
    server.admin.ok("POST", f"/admin/users/{user.id}/erase", json=ASKED)
    assert traced() == set()


def test_erasing_a_person_cannot_get_round_the_rules_for_accounts(server, user):
    admin, system_admin, path = server.admin, server.new_account("system_admin"), f"/admin/users/{user.id}/erase"
    assert admin.refused("POST", f"/admin/users/{admin.id}/erase", json=ASKED) == (409, "user.own_access")
    assert admin.refused("POST", f"/admin/users/{uuid4()}/erase", json=ASKED)[0] == 404
    assert system_admin.refused("POST", path, json=ASKED)[0] == 403
    admin.ok("DELETE", f"/admin/users/{user.id}")
    assert kinds(system_admin.ok("POST", path, json=ASKED)["erased"]) == ["account"]


def test_the_owner_is_told_when_a_deleted_thread_will_be_erased(user, thread):
    assert user.ok("GET", "/me/retention") == {"deleted_thread_days": 180, "idle_thread_days": None}
    erase_at = datetime.fromisoformat(user.ok("DELETE", f"/threads/{thread}")["erase_at"])
    assert timedelta(179) < erase_at - datetime.now(UTC) <= timedelta(180)


def test_a_person_exports_their_own_data(server, user, thread, model):
    add_skill(user)
    server.new_account().create("/memories", text="someone else's")
    user.create("/memories", text="爱喝茶")
    user.upload(thread, "合同.txt", b"text")
    model.will(["你好"])
    user.say(thread, "hello")
    user.ok("DELETE", f"/threads/{(deleted := user.create('/threads'))}")
    with ZipFile(BytesIO(user.get("/me/export").content)) as archive:
        assert json.loads(archive.read("account.json"))["username"] == user.username
        assert [memory["text"] for memory in json.loads(archive.read("memories.json"))] == ["爱喝茶"]
        lines = archive.read(f"threads/{thread}/messages.jsonl").splitlines()
        assert [json.loads(line)["text"] for line in lines] == ["hello", "你好"]
        assert archive.read(f"threads/{thread}/uploads/合同.txt") == b"text"
        assert json.loads(archive.read(f"threads/{deleted}/deleted.json"))["erase_at"]
        assert sum(name.startswith("skills/") for name in archive.namelist()) == 2
