from concurrent.futures import ThreadPoolExecutor

from tests.support.model import use
from tests.support.waiting import eventually


def names(user, thread):
    return [artifact["name"] for artifact in user.all(f"/threads/{thread}/artifacts")]


def test_a_question_is_answered_once_and_the_answer_is_the_calls_result(user, thread, model):
    model.will([use("ask_user", question="哪一年？", choices=["2025", "2026"]), use("list_files")])
    frames = user.say(thread, "report")
    [request] = user.all("/pending-requests", thread_id=thread)
    assert (frames.exit_reason, frames.of("pending_request")[0]["id"]) == ("pending", request["id"])
    assert (request["kind"], request["prompt"], request["choices"]) == ("question", "哪一年？", ["2025", "2026"])
    path = f"/pending-requests/{request['id']}/resolve"
    for wrong in {"decision": "approve"}, {"decision": "answer", "text": " "}:
        assert user.refused("POST", path, json=wrong)[0] == 400
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda _: user.post(path, json={"decision": "answer", "text": "2026"}).status_code, range(4))
    assert sorted(replies) == [202, 409, 409, 409]
    eventually(lambda: user.exits(thread) == ["pending", "normal"])
    assert model.last_heard("tool") == ["2026", "No files match."]


def test_a_change_waits_for_the_confirmation_before_it_and_is_dropped_with_it(user, thread, model):
    for decision, written in ("reject", []), ("approve", ["a.md"]):
        model.will([use("confirm_action", summary="Write it?"), use("write_file", name="a.md", content="x")])
        user.say(thread, "go")
        assert names(user, thread) == []
        assert user.resolve(thread, user.all("/pending-requests")[0], decision).exit_reason == "normal"
        assert names(user, thread) == written


def test_each_guarded_call_has_its_own_approval_with_its_exact_arguments(user, thread, model):
    model.will(
        [use("write_file", name=name, content="x") for name in "ab"] + [use("delete_file", name=name) for name in "ab"]
    )
    user.say(thread, "go")
    first, second = user.all("/pending-requests")
    assert (first["tool"], first["arguments"], second["arguments"]) == ("delete_file", {"name": "a"}, {"name": "b"})
    assert (user.resolve(thread, first, "approve"), names(user, thread)) == (None, ["a", "b"])
    user.resolve(thread, second, "reject", text="keep it")
    assert names(user, thread) == ["b"]
    assert "keep it" in model.last_heard("tool")[-1]


def test_a_stop_or_a_new_message_closes_requests_and_spends_no_approval(user, thread, model):
    for close in lambda: user.post(f"/threads/{thread}/cancel"), lambda: user.say(thread, "never mind"):
        write = use("write_file", name="a", content="x")
        model.will(
            [write, use("delete_file", name="a"), use("ask_user", question="1?"), use("ask_user", question="2?")]
        )
        user.say(thread, "go")
        approval, answered, left = user.all("/pending-requests")
        user.resolve(thread, approval, "approve")
        user.resolve(thread, answered, "answer", text="still counts")
        close()
        assert user.refused("POST", f"/pending-requests/{left['id']}/resolve", json={"decision": "reject"})[0] == 409
        assert user.say(thread, "again").exit_reason == "normal"
        assert (names(user, thread), model.last_heard("tool")[-2]) == (["a"], "still counts")


def test_policies_switch_a_tool_off_guard_it_and_let_requests_expire(own_server, model):
    user = own_server.admin
    thread = user.create("/threads", model_id=own_server.new_model(model))
    own_server.configure(pending_request_expiry_s=1)
    user.ok("PATCH", "/admin/tools/write_file", json={"enabled": False})
    assert user.ok("PATCH", "/admin/tools/list_files", json={"approval": "always"})["risk"] == "read"
    model.will([use("write_file", name="a", content="x"), use("list_files")])
    with user.following(thread) as frames:
        user.say(thread, "go")
        frames.until(lambda frames: len(frames.of("tool_result")) == 2)
    assert [frames.of("request_closed")[0]["resolution"], names(user, thread)] == ["expired", []]
    assert "write_file" not in [tool["function"]["name"] for tool in model.requests[0]["tools"]]
    assert user.say(thread, "again").exit_reason == "normal"
