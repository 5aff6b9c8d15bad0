from datetime import UTC, datetime, timedelta

from app.identity.api_calls import ApiCall
from projections.tables import Window
from tests.support.model import use
from tests.support.server import Client


def test_sign_ins_refusals_and_changes_say_who_from_where_and_what(server, user, auditor):
    agent, path = {"user-agent": "Probe/1"}, f"/admin/users/{user.id}"
    Client(server).post("/auth/login", json={"username": user.username, "password": "wrong"}, headers=agent)
    user.patch(path, json={"roles": ["admin"]}, headers=agent)
    server.admin.ok("PATCH", path, json={"roles": [], "password": "a secret phrase"}, headers=agent)
    _, changed, refused, failed, signed_in, created = auditor.all("/audit/log", resource_id=user.id)
    assert [(entry["action"], entry["actor_id"]) for entry in (created, signed_in, failed, refused, changed)] == [
        ("user.created", server.admin.id),
        ("user.signed_in", user.id),
        ("user.sign_in_failed", None),
        ("request.refused", user.id),
        ("user.changed", server.admin.id),
    ]
    for entry in failed, refused, changed:
        assert (entry["details"]["address"], entry["details"]["user_agent"]) == ("127.0.0.1", "Probe/1")
    assert refused["details"]["route"] == "PATCH /api/v1/admin/users/{item_id}"
    assert changed["details"]["signed_in_with"] == "password"
    assert (changed["details"]["changed.roles"], changed["details"]["changed.password"]) == ('["user"] → []', "set")


def test_resets_grants_and_new_addresses_are_flagged_and_other_changes_are_not(server, user, auditor, model):
    account, profile = f"/admin/users/{user.id}", f"/admin/models/{server.new_model(model)}"
    for path, change, flagged in [
        (account, {"password": "a secret phrase"}, True),
        (account, {"display_name": "李"}, False),
        (account, {"roles": ["auditor"]}, True),
        (profile, {"tier": "fast"}, False),
        (profile, {"base_url": model.url + "/other"}, True),
    ]:
        server.admin.ok("PATCH", path, json=change)
        assert (f"changed.{min(change)}" in auditor.ok("GET", "/audit/flagged")["items"][0]["details"]) == flagged
    server.admin.ok("DELETE", profile)


def test_an_approval_says_how_its_approver_signed_in(server, user, thread, model, auditor):
    model.will([use("confirm_action", summary="Send it")])
    user.say(thread, "go")
    script = Client(server, user.ok("POST", "/auth/tokens", json={"name": "a", "scopes": ["chat:use"]})["token"])
    (request,) = user.all("/pending-requests")
    script.ok("POST", f"/pending-requests/{request['id']}/resolve", json={"decision": "approve"})
    (closed,) = [e for e in auditor.all(f"/audit/threads/{thread}/events") if e["topic"] == "request.closed.v1"]
    assert closed["data"]["signed_in_with"] == "api_token"


def test_the_call_log_has_routes_and_no_text(user, auditor):
    user.get("/threads", params={"q": "机密"})
    user.get("/admin/users")
    calls = auditor.all("/audit/api-calls", user_id=user.id, limit=2)
    assert [(call["route"], call["status"]) for call in calls] == [
        ("/api/v1/admin/users", 403),
        ("/api/v1/threads", 200),
        ("/api/v1/auth/me", 200),
    ]


async def test_calls_expire(node):
    calls = node.identity.api_calls
    calls.waiting += [ApiCall(datetime.now(UTC) - timedelta(days), None, "GET", "/", days, 1) for days in (189, 191)]
    await calls.write()
    await calls.forget_expired()
    assert [call["status"] for call in (await calls.listed(None, Window(9))).items] == [189]
