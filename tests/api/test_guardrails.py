import pytest

from tests.support.model import HANG, use

GUARDS = {
    "loop_detected": ([[use("list_files", '{"pattern": "a"}')], [use("list_files", '{ "pattern":"a" }')]] * 2, 3),
    "no_progress": ([[use("read_file", name=f"gone{n}")] for n in range(9)], 8),
    "malformed_response": ([[use("list_files", "{")]] * 4, 3),
}


@pytest.mark.parametrize("reason", GUARDS)
def test_a_guard_ends_the_run_and_leaves_the_thread_usable(user, thread, model, reason):
    replies, turns = GUARDS[reason]
    model.will(*replies)
    assert (user.say(thread, "go").exit_reason, len(model.bodies)) == (reason, turns)
    model.replies.clear()
    assert user.say(thread, "again").exit_reason == "normal"


@pytest.mark.parametrize(
    ("replies", "hinted"),
    [
        ([["I have saved the report as q3.docx."]], True),
        ([["已为您保存到工作区。"]], True),
        ([["我已经阅读了这份文件。"]], True),
        ([[use("write_file", name="../a", content="")], ["The file has been saved."]], True),
        ([[use("write_file", name="a.md", content="")], ["I've saved the file."]], False),
        ([["Press Ctrl+S to save the file. I have read that Paris is big."]], False),
        ([["```\nprint('I saved the file')\n```"]], False),
    ],
)
def test_a_claim_that_nothing_backs_gets_a_hint(user, thread, model, replies, hinted):
    model.will(*replies)
    frames = user.say(thread, "go")
    assert (bool(frames.of("system_hint")), frames.exit_reason) == (hinted, "normal")


def test_output_is_masked_everywhere_but_on_approval_cards_and_for_auditors(own_server, model):
    own_server.configure(blocked_terms=["绝密计划", "Project X"])
    user, auditor = own_server.new_account(), own_server.new_account("auditor")
    thread = user.create("/threads", model_id=own_server.new_model(model))
    model.will(
        [
            {"reasoning_content": "PROJECT x"},
            "这是绝",
            "密",
            f"计划，在{own_server.data_dir}/a，用 read_",
            "file 读。",
            use("write_file", name="绝密计划", content=""),
            use("write_file", name="a", content="绝密计划!"),
            use("update_plan", steps=[{"text": "绝密计划"}]),
            use("confirm_action", summary="发送绝密计划"),
        ],
        ["Project", " X, half", HANG],
    )
    frames = user.say(thread, "说")
    assert frames.text == "这是****，在[hidden]/a，用 读取文件 读。"
    [card] = frames.of("pending_request")
    assert user.get(f"/artifacts/{frames.of('artifact')[0]['id']}/download").text == "****!"
    assert card["prompt"] == "发送绝密计划"
    with user.sending(thread, "more") as more:
        more.until_text("half")
        user.post(f"/threads/{thread}/cancel")
    shown = str([[f for f in frames.seen if f is not card], more.seen, user.all(f"/threads/{thread}/messages")])
    assert ("绝密" in shown, "project" in shown.lower()) == (False, False)
    replies = [m["text"] for m in auditor.all(f"/audit/threads/{thread}/messages") if m["role"] == "assistant"]
    assert replies == [f"这是绝密计划，在{own_server.data_dir}/a，用 read_file 读。", "Project X, half"]


def test_the_persons_own_function_keeps_its_name(user, thread, model):
    model.will(["Your write_file leaks, as read_file shows."])
    assert user.say(thread, "Review: def write_file(path): ...").text == "Your write_file leaks, as Read file shows."
