from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from app.tools.mcp.bodies import MAX_MESSAGE_BYTES
from tests.mcp.desk import Desk
from tests.support.waiting import eventually


def test_a_call_waits_for_approval_whatever_the_server_hints_and_a_double_click_sends_it_once(new_desk, office):
    desk = new_desk()
    assert desk.ask(desk.use(invoice="A")).exit_reason == "pending" and not office.calls
    request = desk.request()
    path = f"/pending-requests/{request['id']}/resolve"
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda _: desk.user.post(path, json={"decision": "approve"}).status_code, range(4))
    assert sorted(replies) == [202, 409, 409, 409]
    eventually(lambda: desk.user.exits(desk.thread) == ["pending", "normal"])
    [call] = office.calls
    assert (call.meta["lobster/call_id"], call.meta["lobster/username"]) == (request["id"], desk.user.username)

    desk.ask(desk.use(invoice="B"))
    [earlier] = desk.request()["earlier_calls"]
    assert (earlier["id"], earlier["status"], earlier["same_arguments"]) == (request["id"], "ok", False)


def test_a_refusal_is_an_error_and_a_proxys_error_page_is_unknown(new_desk, office):
    desk = new_desk(approval="never")
    assert desk.statuses(desk.use(fail=1), desk.use(invalid=1), desk.use()) == ["error", "error", "ok"]
    office.gateway_status = 502
    frames = desk.ask(desk.use(invoice="A"), desk.use(invoice="B"))
    assert ([frame["status"] for frame in frames.of("tool_result")], frames.exit_reason) == (["unknown"], "pending")
    assert len(office.calls) == 4


def test_doubt_outlasts_messages_edits_and_forks_until_a_person_approves(new_desk, office):
    desk = new_desk(approval="never")
    user, thread, pay = desk.user, desk.thread, desk.use(invoice="A")
    office.answering = False
    desk.model.will([pay])
    user.ok("POST", f"/threads/{thread}/runs", json={"text": "pay"})
    eventually(lambda: office.calls)
    in_flight = user.create(f"/threads/{thread}/fork")
    user.ok("POST", f"/threads/{thread}/cancel")
    office.answering = True
    assert desk.ask(pay, thread=in_flight).exit_reason == "pending"
    assert "may or may not" in desk.model.last_heard("tool")[0]

    assert desk.ask(pay).exit_reason == "pending"
    desk.decide("reject")
    first = user.all(f"/threads/{thread}/messages")[0]["id"]
    desk.model.will([pay])
    user.ok("POST", f"/threads/{thread}/messages/{first}/edit", json={"text": "pay again"})
    eventually(lambda: user.exits(thread)[-1] == "pending")
    assert desk.ask(pay, thread=user.create(f"/threads/{thread}/fork")).exit_reason == "pending"
    assert [(call["status"], call["same_arguments"]) for call in desk.request()["earlier_calls"]] == [("unknown", True)]
    assert len(office.calls) == 1

    desk.decide("approve")
    assert (desk.statuses(pay), len(office.calls)) == (["ok"], 3)


def test_a_stop_or_a_timeout_while_connecting_leaves_no_doubt(new_desk, office, auditor):
    desk = new_desk(approval="never")
    office.listing, asked = False, office.lists_asked
    desk.model.will([desk.use()])
    desk.user.ok("POST", f"/threads/{desk.thread}/runs", json={"text": "pay"})
    eventually(lambda: office.lists_asked > asked)
    desk.user.ok("POST", f"/threads/{desk.thread}/cancel")
    desk.set_policy(timeout_ms=300)
    assert desk.statuses(desk.use()) == ["error"] and "Nothing was sent" in desk.model.last_heard("tool")[-1]
    assert "tool.sent.v1" not in [event["topic"] for event in auditor.all(f"/audit/threads/{desk.thread}/events")]
    office.listing = True
    desk.set_policy(timeout_ms=60_000)
    assert (desk.statuses(desk.use()), len(office.calls)) == (["ok"], 1)


def test_too_large_an_answer_is_not_read_and_is_unknown(new_desk):
    desk = new_desk(approval="never")
    assert desk.statuses(desk.use(padding=MAX_MESSAGE_BYTES)) == ["unknown"]
    assert "larger than 32 MB" in desk.model.last_heard("tool")[-1]
    desk.ask(desk.use())
    assert [frame["status"] for frame in desk.decide("approve").of("tool_result")] == ["ok"]


def test_a_timeout_is_unknown_unless_an_admin_classed_the_tool_read_only(new_desk, office):
    desk = new_desk(approval="never", timeout_ms=700)
    office.answering = False
    desk.set_policy(read_only=True)
    assert desk.statuses(desk.use()) == ["error"]
    desk.set_policy(read_only=False)
    assert desk.statuses(desk.use()) == ["unknown"]


def test_an_approval_is_spent_through_a_kill_and_only_a_read_only_call_is_sent_again(own_server, model, office):
    writing, reading = Desk(own_server, model, url=office.url), Desk(own_server, model, url=office.url)
    reading.set_policy(read_only=True)
    office.answering = False
    for desk, invoice in (writing, "write"), (reading, "read"):
        desk.ask(desk.use(invoice=invoice))
        desk.user.ok("POST", f"/pending-requests/{desk.request()['id']}/resolve", json={"decision": "approve"})
    eventually(lambda: len(office.calls) == 2)
    own_server.kill()
    office.answering = True
    own_server.start()
    for desk in writing, reading:
        eventually(lambda desk=desk: desk.user.exits(desk.thread) == ["pending", "interrupted", "normal"])
    assert sorted(call.arguments["invoice"] for call in office.calls) == ["read", "read", "write"]
    assert "may or may not" in dict(writing.user.transcript(writing.thread))["tool"]


def test_a_named_role_approves_and_sees_only_the_call(server, new_desk, office, auditor):
    role = uuid4().hex
    server.admin.create("/admin/roles", name=role, permissions=["chat:use"])
    desk, approver, stranger = new_desk(approver_role=role), server.new_account(role), server.new_account()
    server.admin.ok("PATCH", f"/admin/users/{desk.user.id}", json={"roles": ["user", role]})
    desk.ask(desk.use(invoice="A"))
    path, approve = f"/pending-requests/{desk.request()['id']}/resolve", {"decision": "approve"}
    assert desk.user.refused("POST", path, json=approve) == (403, "request.not_approver")
    assert stranger.refused("POST", path, json=approve)[0] == 404
    assert desk.user.all("/calls-to-approve") == stranger.all("/calls-to-approve") == []

    [card] = approver.all("/calls-to-approve")
    assert (card["arguments"], card["owner_name"]) == ({"invoice": "A"}, desk.user.username)
    assert desk.thread not in str(card) and approver.refused("GET", f"/threads/{desk.thread}/messages")[0] == 404
    assert approver.ok("POST", path, json=approve) == {"run_id": None}
    assert approver.refused("POST", path, json=approve)[0] == 409
    eventually(lambda: desk.user.exits(desk.thread) == ["pending", "normal"])
    assert [call.meta["lobster/user_id"] for call in office.calls] == [desk.user.id]
    [closed] = [e for e in auditor.all(f"/audit/threads/{desk.thread}/events") if e["topic"] == "request.closed.v1"]
    assert closed["actor_id"] == approver.id and closed["data"]["signed_in_with"]

    desk.ask(desk.use(invoice="A"))
    assert approver.all("/calls-to-approve")[0]["earlier_calls"] == [{"status": "ok", "same_arguments": True}]
    assert desk.decide("reject").exit_reason == "normal" and len(office.calls) == 1
