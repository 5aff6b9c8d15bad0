import json
import re
from contextlib import closing

import pytest

from tests.mcp.office import Office
from tests.support.model import use
from tests.support.tls import self_signed
from tests.support.waiting import eventually


@pytest.mark.parametrize("legacy", [False, True])
def test_a_dead_server_is_sent_nothing_and_works_again_after_a_restart(new_desk, office, legacy):
    desk = new_desk(approval="never", legacy_sse=legacy, url=office.url.replace("/mcp", "/sse" if legacy else "/mcp"))
    health = desk.admin.ok("GET", f"{desk.path}/health")
    assert (health["status"], health["protocol_version"]) == ("up", "2025-11-25" if legacy else "2026-07-28")
    office.close()
    office.start()
    assert desk.statuses(desk.use()) == ["ok"]
    office.close()
    assert len(desk.offered()) == 1
    assert desk.statuses(*(desk.use(n=n) for n in range(4))) == ["error"] * 4
    assert "keeps failing" in desk.model.last_heard("tool")[-1]
    office.start()
    assert desk.admin.ok("POST", f"{desk.path}/check")["status"] == "up"
    assert (desk.statuses(desk.use()), len(office.calls)) == (["ok"], 2)


def test_the_tools_of_a_server_that_was_down_when_added_wait_for_review(new_desk, office):
    office.close()
    desk = new_desk()
    office.start()
    desk.admin.ok("POST", f"{desk.path}/check")
    desk.admin.ok("PATCH", desk.path, json={"approval": "never"})
    assert (desk.tools["pay"]["status"], desk.offered()) == ("new", [])


def test_a_private_authority_is_trusted_whatever_language_its_comments_are_in(new_desk, tmp_path):
    _, authority = self_signed(tmp_path / "key")
    with closing(Office(tmp_path / "key")) as office:
        desk = new_desk(url=office.url)
        assert "not trusted" in desk.admin.ok("GET", f"{desk.path}/health")["error"]
        desk.admin.ok("PATCH", desk.path, json={"ca_certificate": "# 内部根证书\n" + authority})
        assert desk.admin.ok("GET", f"{desk.path}/health")["status"] == "up"


def test_correcting_a_wrong_address_is_like_adding_the_server(new_desk, office):
    desk = new_desk(url=office.url + "-wrong")
    desk.admin.ok("PATCH", desk.path, json={"url": office.url})
    assert len(desk.offered()) == 1


def test_a_changed_or_new_tool_is_withheld_until_it_is_reviewed(new_desk, office):
    desk = new_desk(approval="never")
    office.tools = {"pay": "Pays twice.", "refund": "Refunds."}
    assert (desk.statuses(desk.use()), office.calls, desk.offered()) == (["error"], [], [])
    pay, refund = desk.tools.values()
    assert (pay["status"], pay["reviewed_as"]["description"], refund["status"]) == (
        "changed",
        "Pays an invoice.",
        "new",
    )
    office.tools["refund"] = "Refunds everything."
    desk.admin.ok("POST", f"{desk.path}/check")
    assert desk.admin.refused("POST", f"{desk.path}/review", json={"digests": [refund["digest"]]})[0] == 409
    desk.admin.ok("POST", f"{desk.path}/review", json={"digests": [pay["digest"]]})
    assert (desk.offered(), desk.statuses(desk.use())) == ([pay["name"]], ["ok"])


@pytest.mark.parametrize("handshakes", [False, True])
def test_a_server_can_say_that_its_list_changed(new_desk, office, handshakes):
    office.handshakes = handshakes
    desk = new_desk(approval="never")
    assert desk.statuses(desk.use(adds="refund")) == ["ok"]
    eventually(lambda: "refund" in desk.tools)


def test_a_call_is_sent_again_if_the_server_no_longer_knew_the_session(new_desk, office):
    office.handshakes, office.sessions_to_forget = True, 1
    desk = new_desk(approval="never")
    assert (desk.statuses(desk.use()), office.sessions_to_forget, len(office.calls)) == (["ok"], 0, 1)


@pytest.mark.parametrize("images", [False, True])
def test_a_picture_goes_to_a_model_that_can_see(new_desk, images):
    desk = new_desk(approval="never", images=images)
    assert desk.statuses(desk.use(picture=1)) == ["ok"]
    assert (b"data:image/" in desk.model.bodies[-1]) == images


def test_any_name_becomes_a_valid_stable_and_unique_one(new_desk, office):
    office.tools = dict.fromkeys(["a.b", "a_b", "付款", "退款", "9" * 128, "9" * 127, "read_file"], "Does it.")
    desk = new_desk(approval="never")
    names = desk.offered()
    assert len(set(names)) == 7 and all(re.fullmatch(r"[a-z][A-Za-z0-9_]{0,63}", name) for name in names)
    desk.admin.ok("PATCH", desk.path, json={"name": f"renamed {desk.server_id}"})
    assert desk.offered() == names
    desk.ask(desk.use("退款", structured={"refunded": 3}))
    assert office.calls[0].name == "退款" and '{"refunded":3}' in desk.model.last_heard("tool")[0]


def test_many_tools_are_found_and_called_through_fixed_ones_with_their_own_approval(new_desk, office):
    office.tools = {f"report_{n}": f"Makes report {n}." for n in range(60)} | {"pay": "支付发票"}
    desk = new_desk()
    assert desk.offered() == ["find_tools", "call_tool"]
    assert desk.statuses(use("find_tools", query="发票"), use("call_tool", name="guessed")) == ["ok", "error"]
    name = json.loads(desk.model.last_heard("tool")[0])["name"]
    desk.ask(use("call_tool", name=name, arguments={"invoice": "A"}))
    assert (desk.request()["tool"], desk.request()["arguments"]) == (name, {"invoice": "A"})
    desk.decide("approve")
    assert [call[:2] for call in office.calls] == [("pay", {"invoice": "A"})]


def test_a_server_can_be_limited_to_roles_and_departments(new_desk):
    desk = new_desk()
    admin = desk.admin
    parent = admin.create("/admin/departments", name=f"parent {desk.server_id}")
    child = admin.create("/admin/departments", name=f"child {desk.server_id}", parent_id=parent)
    admin.ok("PATCH", desk.path, json={"department_ids": [parent]})
    assert desk.offered() == [] and desk.server_id not in str(desk.user.all("/mcp-servers"))
    admin.ok("PATCH", f"/admin/users/{desk.user.id}", json={"department_id": child})
    assert len(desk.offered()) == 1
    admin.ok("PATCH", desk.path, json={"roles": ["admin"]})
    assert desk.offered() == []


def test_a_persons_credential_is_never_shown_and_never_follows_a_new_address(server, new_desk, office):
    shared, own = "Authorization: Bearer shared-0123456789", "personal-0123456789"
    desk = new_desk(approval="never", user_credentials="optional", headers=shared)
    path = f"/mcp-servers/{desk.server_id}/credential"
    desk.ask(desk.use())
    assert desk.user.refused("PUT", path, json={"credential": "a\r\nX-User: boss"})[0] == 400
    shown = desk.user.ok("PUT", path, json={"credential": own})
    desk.ask(desk.use())
    assert [call.headers["authorization"] for call in office.calls] == ["Bearer shared-0123456789", f"Bearer {own}"]
    seen = shown, desk.admin.ok("GET", desk.path), desk.user.transcript(desk.thread), server.output
    assert shown["credential"] == "set" and "0123456789" not in str(seen)

    moved = {"url": office.url + "?moved"}
    assert desk.admin.refused("PATCH", desk.path, json=moved) == (400, "mcp_server.headers_required")
    desk.admin.ok("PATCH", desk.path, json=moved | {"headers": None, "user_credentials": "required"})
    assert desk.statuses(desk.use()) == ["error"] and "again" in desk.model.last_heard("tool")[-1]
    desk.user.ok("DELETE", path)
    assert (desk.statuses(desk.use()), len(office.calls)) == (["error"], 2)


@pytest.mark.parametrize(
    "fields", [{}, {"url": "file:///tmp/x"}, {"url": "http://me:secret@127.0.0.1/"}, {"command": "python -V"}]
)
def test_a_server_needs_a_web_address_or_an_allowed_command(server, fields):
    assert server.admin.refused("POST", "/admin/mcp-servers", json={"name": "wrong", **fields})[0] == 400
