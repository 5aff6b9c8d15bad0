import csv
import io
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from app.api.http.spreadsheet import cell
from tests.support.model import use
from tests.support.nodes import new_thread


def test_threads_are_found_by_each_filter_and_by_text_in_tool_calls(user, auditor, thread, model):
    model.will([use("write_file", name="a.md", content="西湖 zanzibar")])
    user.say(thread, "go")
    model_id, between = user.ok("GET", f"/threads/{thread}")["model_id"], datetime.now(UTC).isoformat()
    empty = user.create("/threads", title="zanzibar notes")
    user.ok("DELETE", f"/threads/{empty}")

    def found(**filters):
        return [one["id"] for one in auditor.all("/audit/threads", user_id=user.id, limit=1, **filters)]

    assert found() == found(q="zanzibar") == [empty, thread]
    for filters in {"model_id": model_id}, {"tool": "write_file"}, {"outcome": "normal"}, {"until": between}:
        assert found(**filters) == found(q="zanzibar", **filters) == [thread]
    assert found(since=between) == found(deleted=True) == [empty]
    assert found(outcome="error") == found(agent_id=thread) == found(erased=True) == []
    [hit] = auditor.all("/audit/threads", q="西湖", user_id=user.id)
    assert (hit["title"], hit["match"]["kind"]) == ("go", "tool")
    assert auditor.all("/audit/log", resource_id=user.id)[1]["details"]["filter.q"] == "西湖"


def test_everyones_threads_are_searched_after_a_document_was_deleted(user, auditor):
    thread, base = user.create("/threads", title=(word := uuid4().hex)), user.create("/knowledge-bases", name="k")
    user.ok("POST", f"/knowledge-bases/{base}/documents", files={"file": ("a.txt", b"text")})
    user.ok("DELETE", f"/knowledge-bases/{base}")
    assert [one["id"] for one in auditor.all("/audit/threads", q=word)] == [thread]


@pytest.mark.parametrize("query", ["thread=1", "thread_id=1", "since=2027-01-01T00:00:00", "status=%00"])
def test_a_wrong_filter_is_refused(auditor, query):
    assert auditor.refused("GET", f"/audit/calls?{query}")[1] == "request.invalid"


def test_auditors_export_feedback_safely_and_admins_get_no_text(server, user, auditor, thread):
    user.say(thread, "go")
    reply, comment = user.all(f"/threads/{thread}/messages")[1], '=1+1,"很好"\n第二行'
    user.ok("PUT", f"/threads/{thread}/messages/{reply['id']}/feedback", json={"rating": "up", "comment": comment})
    export = auditor.get("/audit/feedback/export", params={"thread_id": thread})
    assert export.content.startswith(b"\xef\xbb\xbf")
    [row] = csv.DictReader(io.StringIO(export.content.decode("utf-8-sig"), newline=""))
    assert (row["rating"], row["comment"]) == ("up", "'" + comment)
    assert len(auditor.all("/audit/log", resource_id=thread, action="audit.feedback_exported")) == 1

    assert [one["rating"] for one in server.admin.all("/admin/records/feedback", thread_id=thread)] == ["up"]
    for view in "calls", "tool-calls", "approvals", "feedback", "threads":
        for path in f"/admin/records/{view}", f"/admin/records/{view}/export":
            assert "很好" not in server.admin.get(path, params={"user_id": user.id}).raise_for_status().text


def test_paging_is_not_shifted_by_new_rows(server):
    auditor = server.new_account("auditor")
    wanted = {"actor_id": auditor.id, "action": "audit.log_read"}
    for _ in range(3):
        auditor.ok("GET", "/audit/log", params={"limit": 1})
    listed = auditor.all("/audit/log", limit=1, **wanted)  # each page adds a row
    assert len(listed) == len({entry["version"] for entry in listed}) == 4


async def test_an_export_holds_every_page(own_server, node):
    about = uuid4()
    await (await new_thread(node)).change(lambda c: [node.audit.record_with(c, "noted", about) for _ in range(450)])
    export = own_server.new_account("auditor").get("/audit/log/export", params={"action": "noted"})
    assert export.text.count(str(about)) == 450


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@A1", "\t=1", "\r=1", " =1", "＝1", "＠A1", "\u3000＋1"])
def test_no_cell_is_a_formula(text):
    assert cell(text) == "'" + text


def test_a_cell_fits_excel_and_plain_values_stay_as_they_are():
    assert len(cell("𠀀" * 40_000).encode("utf-16-le")) // 2 <= 32_767
    assert [cell(value) for value in ("预算 = 3", -1, None, True)] == ["预算 = 3", "-1", "", "true"]
