import pytest

from tests.api.test_files import dot
from tests.support.model import HANG, use


def test_each_limit_refuses_clearly_and_leaves_the_thread_usable(own_server, model):
    user = own_server.new_account()
    thread, other = user.create("/threads"), user.create("/threads")
    assert user.refused("POST", f"/threads/{thread}/runs", json={"text": "a"}) == (409, "model.none")
    own_server.new_model(model)
    own_server.configure(
        max_turns_per_run=2, max_read_tool_calls_per_minute=1, max_runs_per_user=1, max_runs_per_user_per_minute=3
    )

    model.will([use("list_files")], [use("list_files", pattern="b")], ["slow", HANG])
    frames = user.say(thread, "b")
    assert ([result["status"] for result in frames.of("tool_result")], frames.exit_reason) == (
        ["ok", "error"],
        "max_turns",
    )

    with user.sending(thread, "c") as frames:
        frames.until_text("slow")
        assert user.refused("POST", f"/threads/{other}/runs", json={"text": "d"}) == (429, "run.too_many")
        user.ok("POST", f"/threads/{thread}/cancel")
    assert user.say(other, "e").exit_reason == "normal"

    refusal = user.post(f"/threads/{thread}/runs", json={"text": "f"})
    assert (refusal.json()["code"], 1 <= int(refusal.headers["retry-after"]) <= 60) == ("run.rate_limited", True)
    assert [text for role, text in user.transcript(thread) if role == "user"] == ["b", "c"]


def test_a_tool_call_counts_once_although_its_append_is_decided_again(server, user, model):
    """The next request needs a picture, which is loaded between two decisions."""
    thread = user.create("/threads", model_id=server.new_model(model, images=True))
    user.upload(thread, "票.png", dot())
    before = server.admin.ok("GET", "/admin/settings")["max_write_tool_calls_per_minute"]
    server.configure(max_write_tool_calls_per_minute=1)
    try:
        model.will([use("read_file", name="票.png"), use("update_plan", steps=[])], [use("update_plan", steps=[])])
        assert [result["status"] for result in user.say(thread, "go").of("tool_result")] == ["ok", "ok", "error"]
    finally:
        server.configure(max_write_tool_calls_per_minute=before)


BAD_BODIES = {
    "broken": (b'{"text": ', 400),
    "absent": (b"", 400),
    "null": (b"null", 400),
    "a list": (b"[]", 400),
    "unknown field": (b'{"text": "a", "txet": "b"}', 400),
    "wrong type": (b'{"text": 1}', 400),
    "blank": (b'{"text": " "}', 400),
    "half a surrogate pair": (rb'{"text": "\ud83e"}', 400),
    "not UTF-8": ('{"text": "你好"}'.encode("gbk"), 400),
    "deep": (b'{"text": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", 400),
    "long text": (b'{"text": "%b"}' % (b"x" * 500_001), 413),
    "large body": (b'{"text": "%b"}' % (b"x" * (9 << 20)), 413),
}


@pytest.mark.parametrize("case", BAD_BODIES)
def test_a_bad_body_is_a_problem_and_nothing_is_stored(user, thread, case):
    body, status = BAD_BODIES[case]
    assert user.refused("POST", f"/threads/{thread}/runs", content=body)[0] == status
    assert user.exits(thread) == []


@pytest.mark.parametrize("charset", ["nonsense", "hex", "undefined", "utf-16"])
def test_a_form_in_an_unreadable_charset_is_a_problem(user, thread, charset):
    part = {"file": (None, b"odd", f"text/plain; charset={charset}")}
    assert user.refused("POST", f"/threads/{thread}/files", files=part) == (400, "request.invalid")


@pytest.mark.parametrize(
    "query", ["messages?limit=0", "messages?cursor=x", "runs?cursor=1%0A2", "stream?after=x", "stream?after=99.0"]
)
def test_a_bad_parameter_is_a_problem(user, thread, query):
    assert user.refused("GET", f"/threads/{thread}/{query}")[0] == 400
