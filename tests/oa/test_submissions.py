from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from domain.oa.submissions import WRITE_TIMEOUT, Status, Submission

APPROVE = {"decision": "approve"}


@pytest.fixture
def approver(server):
    return server.new_account()


@pytest.fixture
def submit(oa, call, approver):
    def submit(path="请示.md"):
        call("write_file", name="a.md", content="初稿")
        arguments = {"name": "a.md", "path": path, "mode": "submit", "approver": approver.username, "note": "请审"}
        assert call("save_to_oa", **arguments)[0] == "ok"
        return f"/oa/submissions/{approver.all('/oa/submissions', role='approver', pending=True)[0]['id']}"

    return submit


def test_it_outlives_its_thread_and_is_written_once(server, oa, user, thread, call, approver, submit):
    address = submit()
    call("write_file", name="a.md", content="later")
    server.admin.ok("POST", f"/admin/threads/{thread}/erase", json={"reason": "asked"})
    shown = approver.ok("GET", address)
    assert (shown["status"], shown["note"], shown["thread_id"]) == ("pending", "请审", None)
    assert approver.get(f"{address}/download").text == "初稿" and "PUT" not in oa.requests
    with ThreadPoolExecutor(4) as clicks:
        statuses = clicks.map(lambda _: approver.post(f"{address}/decide", json=APPROVE).status_code, range(4))
    assert sorted(statuses) == [200, 409, 409, 409]
    assert (oa.requests.count("PUT"), oa.text("请示.md")) == (1, "初稿")
    assert [one["status"] for one in user.all("/oa/submissions")] == ["written"]
    assert approver.all("/oa/submissions", pending=True) == []


def test_only_its_approver_decides_and_nobody_else_sees_it(server, oa, user, thread, call, approver, submit):
    address, stranger = submit(), server.new_account()
    assert user.refused("POST", f"{address}/decide", json=APPROVE) == (403, "submission.not_yours")
    for other in (stranger, server.admin):
        assert other.all("/oa/submissions") == []
        assert other.get(f"{address}/download").status_code == 404
        assert other.post(f"{address}/decide", json=APPROVE).status_code == 404
    assert approver.get(f"/threads/{thread}/messages").status_code == 404
    approver.ok("POST", f"{address}/decide", json={"decision": "reject", "comment": "数字有误"})
    assert call("list_oa_submissions") == ("ok", "请示.md: rejected. 数字有误") and "PUT" not in oa.requests


def test_the_approver_is_another_real_person(oa, user, call):
    call("write_file", name="a.md", content="x")
    for name in (user.username.upper(), "nobody at all", ""):
        assert call("save_to_oa", name="a.md", path="a.md", mode="submit", approver=name)[0] == "error"
    assert user.all("/oa/submissions") == []


def test_a_withdrawn_one_cannot_be_approved(user, approver, submit):
    user.ok("POST", f"{(address := submit())}/decide", json={"decision": "withdraw"})
    assert approver.refused("POST", f"{address}/decide", json=APPROVE) == (409, "submission.closed")
    assert [one["status"] for one in user.all("/oa/submissions")] == ["withdrawn"]


def test_it_replaces_only_the_version_that_was_fetched(oa, call, approver, submit):
    oa.put("制度.md", "old")
    call("read_from_oa", path="制度.md")
    first, second = submit("制度.md"), submit("制度.md")
    assert approver.ok("POST", f"{first}/decide", json=APPROVE)["status"] == "written"
    late = approver.ok("POST", f"{second}/decide", json=APPROVE)
    assert (late["status"], late["replaces"]) == ("failed", True) and "changed" in late["problem"]


def test_it_stays_open_while_the_system_is_down_and_is_not_sent_twice(oa, approver, submit):
    address, oa.drops_answer_to = submit(), "PROPFIND"
    assert approver.refused("POST", f"{address}/decide", json=APPROVE)[0] == 503
    oa.drops_answer_to = "PUT"
    assert approver.ok("POST", f"{address}/decide", json=APPROVE)["status"] == "unknown"
    assert approver.refused("POST", f"{address}/decide", json=APPROVE)[0] == 409
    assert oa.requests.count("PUT") == 1


def test_a_write_that_a_crash_cut_off_reads_as_unknown():
    approved = Submission(status=Status.APPROVED, decided_at=(at := datetime(2027, 1, 4, tzinfo=UTC)))
    assert [approved.status_at(at + n * WRITE_TIMEOUT) for n in (1, 3)] == [Status.APPROVED, Status.UNKNOWN]
