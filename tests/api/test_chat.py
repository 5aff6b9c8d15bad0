from threading import Event

import pytest

from tests.support.model import DROP, HANG, Finish, Refuse, use
from tests.support.server import unused_port
from tests.support.waiting import eventually


def test_a_page_of_messages_and_its_frame_id_join_without_a_seam(user, thread, model):
    model.will(["前半", go_on := Event(), "后半"])
    with user.sending(thread, "go") as frames:
        frames.until_text("前半")
        page = user.ok("GET", f"/threads/{thread}/messages", params={"order": "newest_first", "limit": 1})
        go_on.set()
    assert [(m["text"], m["status"]) for m in page["items"]] == [("前半", "streaming")]
    assert (
        user.ok("GET", f"/threads/{thread}/messages", params={"order": "newest_first", "cursor": page["next"]})[
            "items"
        ][0]["text"]
        == "go"
    )
    with user.following(thread, page["frame_id"]) as rest:
        assert rest.until_runs_end().text == "后半"


def test_a_repeated_send_streams_the_first_run_again(user, thread, model):
    model.will(["first"], ["second"])
    once = user.say(thread, "a", headers={"idempotency-key": "k"})
    user.say(thread, "b")
    again = user.say(thread, "a", headers={"idempotency-key": "k"})
    assert (again.text, again.seen[-1], len(model.bodies)) == ("first", once.seen[-1], 2)


def test_stopping_hangs_up_on_the_model_and_keeps_the_text(user, thread, model):
    model.will(["half", HANG])
    with user.sending(thread, "go") as frames:
        frames.until_text("half")
        user.ok("POST", f"/threads/{thread}/cancel")
        assert frames.to_end().exit_reason == "cancelled"
    eventually(model.hung_up.is_set)
    assert user.transcript(thread) == [("user", "go"), ("assistant", "half")]


@pytest.mark.parametrize(
    ("replies", "code"),
    [
        ([Refuse(400, "bad")], "model.refused"),
        ([Refuse(401)], "model.unauthorized"),
        ([[]], "model.empty_reply"),
        ([["half", DROP]], "model.disconnected"),
        ([[b"<html>a login page</html>", DROP]], "model.bad_reply"),
        ([[b"data: {broken\n\n"]], "model.bad_reply"),
        ([["x", Finish("content_filter")]], "model.stopped"),
    ],
)
def test_a_bad_reply_is_a_clear_error_and_the_thread_goes_on(user, thread, model, replies, code):
    model.will(*replies)
    frames = user.say(thread, "go")
    assert (frames.exit_reason, frames.of("error")[0]["code"]) == ("error", code)
    assert user.ok("GET", f"/threads/{thread}/messages")["last_exit"]["error_code"] == code
    assert user.say(thread, "again").text == "ok"


def test_a_connection_that_drops_before_any_text_is_tried_again_on_record(user, auditor, thread, model):
    model.will([DROP])
    assert user.say(thread, "go").text == "ok"
    assert [call["status"] for call in auditor.all("/audit/calls", thread_id=thread)] == ["error", "ok"]


def test_a_model_that_is_down_or_silent_is_named_as_such(own_server, model):
    user = own_server.admin
    model.otherwise = [b": queued\n\n", HANG]
    cases = {
        "model.unreachable": {"base_url": f"http://127.0.0.1:{unused_port()}/v1"},
        "model.timeout": {"first_token_timeout_ms": 100},
    }
    for code, profile in cases.items():
        thread = user.create("/threads", model_id=own_server.new_model(model, **profile))
        assert user.say(thread, "go").of("error")[0]["code"] == code


def test_nul_from_a_person_or_a_model_is_kept(user, thread, model):
    model.will(["c\0d"])
    user.say(thread, "a\0b")
    assert user.transcript(thread) == [("user", "a\0b"), ("assistant", "c\0d")]
    assert user.all("/threads")[0]["title"] == "a b"


def test_reasoning_goes_back_with_its_tool_call_to_its_own_model_alone(server, user, thread, model):
    model.will([{"reasoning_content": "I should look"}, use("list_files")])
    user.say(thread, "go")
    assert model.requests[-1]["messages"][2]["reasoning_content"] == "I should look"
    user.ok("PATCH", f"/threads/{thread}", json={"model_id": server.new_model(model)})
    user.say(thread, "again")
    assert b"I should look" not in model.bodies[-1]


def test_threads_are_listed_by_last_use_and_in_pages(user, thread):
    for title in "b", "c":
        user.create("/threads", title=title)
    user.say(thread, "a")
    assert [listed["title"] for listed in user.all("/threads", limit=2)] == ["a", "c", "b"]


def test_deleting_a_thread_stops_its_run_and_hides_it(user, thread, model):
    model.will(["half", HANG])
    with user.sending(thread, "go") as frames:
        frames.until_text("half")
        user.ok("DELETE", f"/threads/{thread}")
        assert frames.to_end().exit_reason == "cancelled"
    assert user.all("/threads") == []
    assert user.refused("GET", f"/threads/{thread}/messages") == (404, "thread.not_found")
