import pytest

from tests.support.model import Finish, use
from tests.support.tools import call_tool


def test_a_file_has_versions_and_downloads_under_its_own_name(user, thread, model):
    name = '报告 "1"; x.md'
    model.will([use("write_file", name=name, content="旧")], [use("write_file", name=name, content="新" * 50_000)])
    user.say(thread, "go")
    [artifact] = user.all(f"/threads/{thread}/artifacts")
    download = user.get(f"/artifacts/{artifact['id']}/download")
    assert (artifact["name"], artifact["version"], download.text) == (name, 2, "新" * 50_000)
    assert download.headers["content-disposition"].endswith("''%E6%8A%A5%E5%91%8A%20%221%22%3B%20x.md")


def test_later_calls_of_a_turn_see_what_earlier_ones_wrote(user, thread, model):
    write = use("write_file", name="A.md", content="0123456789")
    model.will([write, use("read_file", name="A.md", offset="2", limit=3), use("list_files", pattern="a.*")])
    user.say(thread, "go")
    assert model.last_heard("tool")[1:] == ["234\n[5 more characters: read on with offset=5.]", "A.md (10 characters)"]


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ([use("write_file", name="a.md")], "missing required field `content`"),
        ([use("write_file", name="a.md", content=["x"])], "Expected `str`"),
        ([use("list_files", colour="red")], "unknown field `colour`"),
        ([use("write_file", name="../a.md", content="x")], "no folders"),
        ([use("write_file", name="a\0.md", content="x")], "plain name"),
        ([use("read_file", name="gone.md")], "no file named"),
        ([use("write_file", "{nope")], "not a JSON object"),
        ([use("write_file", '{"name": "a.md", "content": "x'), Finish("length")], "output limit"),
        ([use("launch rocket")], "no such tool"),
    ],
)
def test_a_bad_call_comes_back_to_the_model_and_has_no_effect(user, thread, model, reply, told):
    model.will(reply)
    frames = user.say(thread, "go")
    assert (frames.of("tool_result")[0]["status"], frames.exit_reason) == ("error", "normal")
    assert told in model.last_heard("tool")[0]
    assert user.all(f"/threads/{thread}/artifacts") == []


def test_a_tool_that_waits_for_nothing_is_answered_with_the_reply_that_called_it(user, auditor, thread, model):
    model.will([use("update_plan", steps=[{"text": "查"}]), use("list_files"), use("read_file", name="a.md")])
    frames = user.say(thread, "go")
    assert [result["status"] for result in frames.of("tool_result")] == ["ok", "ok", "error"]
    events = auditor.all(f"/audit/threads/{thread}/events")
    called_at = next(event["recorded_at"] for event in events if event["topic"] == "model.answered.v1")
    assert [event["recorded_at"] == called_at for event in events if event["topic"] == "tool.answered.v1"] == [
        True,
        True,
        False,
    ]


def test_such_a_tool_still_waits_for_an_approval_that_it_needs(server, user, thread, model):
    server.admin.ok("PATCH", "/admin/tools/list_skills", json={"approval": "always"})
    try:
        assert call_tool(user, thread, model, "list_skills", approved=True)[0] == "ok"
    finally:
        server.admin.ok("PATCH", "/admin/tools/list_skills", json={"approval": None})
