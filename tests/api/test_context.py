import json
import random
from itertools import pairwise

import pytest

from tests.support.model import HANG, Refuse, use
from tests.support.waiting import eventually


def restarts(model):
    bodies = [body for body in model.bodies if b'"tools"' in body and len(body) <= (model.max_bytes or len(body))]
    return sum(not after.startswith(before[:-2]) for before, after in pairwise(bodies))


def heard(model):
    return model.bodies[-1].decode()


@pytest.fixture
def small(server, user, model):
    """A thread on a model that takes 40 kB."""
    model.max_bytes = 40_000
    return user.create("/threads", model_id=server.new_model(model, context_window=10_000, max_output_tokens=1000))


def test_notes_are_appended_once_and_the_head_is_small(user, thread, model):
    for n in range(22):
        user.upload(thread, f"表{n}.txt", f"opening words {n}".encode())
        model.will([use("update_plan", steps=[{"text": f"step {n // 2}", "status": "done"}])])
        assert user.say(thread, "go").of("plan_update")[0]["steps"] == [{"text": f"step {n // 2}", "status": "done"}]
    notes = "".join(model.last_heard("user"))
    assert ("opening words 4" in notes, "opening words 5" in notes) == (True, False)
    assert ("表19.txt" in notes, "表20.txt" in notes, notes.count("list_files finds")) == (True, False, 1)
    assert (notes.count("[done] step 3"), notes.count("Today is"), restarts(model)) == (1, 1, 0)
    assert len(model.bodies[0]) < 8000


def test_templates_make_the_system_message_and_a_run_records_their_versions(own_server, model):
    user = own_server.admin
    thread = user.create("/threads", model_id=own_server.new_model(model))
    user.create("/admin/templates", name="skeleton", layer="skeleton", text="You are a clerk.")
    rules = user.create("/admin/templates", name="rules", layer="rules", text="金额用大写。")
    user.say(thread, "go")
    assert model.last_heard("system")[0].startswith("You are a clerk.\n\n# The organisation's rules\n\n金额用大写。")
    events = own_server.new_account("auditor").all(f"/audit/threads/{thread}/events")
    assert [rules, 1] in events[1]["data"]["configuration"]


@pytest.mark.parametrize("summariser", [["A summary."], Refuse(400)], ids=["by a model", "in bullets"])
def test_a_long_thread_compacts_rarely_and_keeps_its_skill_and_plan(user, auditor, small, model, summariser):
    dice, model.errand = random.Random(1), summariser
    model.will([use("use_skill", name="meeting-minutes"), use("update_plan", steps=[{"text": "the plan"}])])
    user.say(small, "first of all")
    for n in range(60):
        model.will([use("list_files", pattern=str(n))], [dice.randbytes(700).hex()])
        assert user.say(small, f"第{n}问").exit_reason == "normal"
    summaries = [call for call in auditor.all("/audit/calls", thread_id=small) if call["purpose"] == "summary"]
    assert 2 <= len(summaries) == restarts(model) <= 10
    preface = model.last_heard("user")[0]
    assert all(kept in preface for kept in ("Skill meeting-minutes", "the plan", "Today is"))
    assert ("- Person: first of all" if isinstance(summariser, Refuse) else "A summary.") in preface
    stretches = [request["messages"][1]["content"] for request in model.requests if "tools" not in request]
    assert (
        sum(
            "Person: 第3问" in stretch.partition("\n\n")[2] or stretch.startswith("Person: first")
            for stretch in stretches
        )
        == 1
    )
    assert len(user.transcript(small)) == 5 + 4 * 60


def test_a_providers_overflow_compacts_and_tries_again(server, user, model):
    model.max_bytes = 30_000
    thread = user.create("/threads", model_id=server.new_model(model, context_window=1_000_000))
    model.otherwise = ["长" * 1000]
    assert {user.say(thread, f"{n}").exit_reason for n in range(25)} == {"normal"}
    assert sum(len(body) > model.max_bytes for body in model.bodies) == 1


def test_one_long_run_of_wide_turns_still_knows_what_was_asked(user, small, model):
    model.will(
        *[
            [use("write_file", name=f"{n}.md", content="文" * 15_000), use("read_file", name=f"{n}.md")]
            for n in range(6)
        ]
    )
    assert user.say(small, "the request").exit_reason == "normal"
    assert "the request" in heard(model)
    assert max(map(len, model.bodies)) <= model.max_bytes


def test_a_message_too_wide_for_the_window_can_be_read_in_parts(user, small, model):
    text = "头" * 50_000 + "the middle" + "尾" * 50_000

    def follow_the_pointer(request):
        last = request["messages"][-1]
        if last["role"] == "tool" or "tools" not in request:
            return ["ok"]
        return [
            use("read_tool_result", ref=int(last["content"].split("ref=")[1].split(",")[0]), offset=50_000, limit=10)
        ]

    model.reply_to = follow_the_pointer
    assert user.say(small, text).of("system_hint")[0]["code"] == "compacted"
    assert model.last_heard("tool")[0].startswith("the middle\n")
    assert user.transcript(small)[0] == ("user", text)


def test_an_overflow_that_was_the_servers_fault_does_not_cramp_the_thread_for_good(user, thread, model):
    model.will(Refuse(400, "This model's maximum context length is less"))
    user.say(thread, "hello")
    user.say(thread, "and now")
    user.say(thread, "长" * 2000)
    assert "长" * 2000 in heard(model)


def test_a_fork_and_an_edit_of_a_compacted_thread_fit_the_window(user, small, model):
    model.max_bytes, model.otherwise = None, ["长" * 3000]
    for n in range(12):
        user.say(small, f"第{n}问")
    fork = user.ok("POST", f"/threads/{small}/fork", json={})["id"]
    user.say(fork, "宽" * 30_000)
    assert "A summary." in heard(model)
    third = [message for message in user.all(f"/threads/{small}/messages") if message["role"] == "user"][2]
    user.ok("POST", f"/threads/{small}/messages/{third['id']}/edit", json={"text": "改过的"})
    eventually(lambda: "改过的" in heard(model))
    assert [text in heard(model) for text in ("第1问", "第2问", "A summary.")] == [True, False, False]
    assert max(map(len, model.bodies)) < 45_000


def test_a_stop_during_a_compaction_loses_nothing(user, small, model):
    model.otherwise, model.errand = ["长" * 3000], [HANG]
    user.say(small, "first of all")
    with user.sending(small, "宽" * 30_000) as frames:
        eventually(lambda: "tools" not in model.requests[-1])
        user.ok("POST", f"/threads/{small}/cancel")
        frames.to_end()
    model.errand = ["A summary."]
    assert user.say(small, "go on").exit_reason == "normal"
    assert ("first of all" in model.bodies[-2].decode(), "A summary." in heard(model)) == (True, True)


@pytest.mark.parametrize("window", [2048, 4096])
def test_a_tiny_window_still_hears_each_question(server, user, model, window):
    thread = user.create("/threads", model_id=server.new_model(model, context_window=window))
    for n in range(4):
        model.will([use("use_skill", name="meeting-minutes")], ["长" * 500])
        assert user.say(thread, f"第{n}问").exit_reason == "normal"
        assert f"第{n}问" in heard(model)


def test_a_memory_is_sent_once_to_its_owner_alone_and_never_after_it_is_forgotten(server, user, thread, model):
    model.will([use("save_memory", text="报销单寄往西湖办公室")])
    user.say(thread, "记住")
    model_id = user.ok("GET", f"/threads/{thread}")["model_id"]
    second, other = user.create("/threads", model_id=model_id), server.new_account()
    for _ in range(2):
        user.say(second, "报销单寄到哪里？")
    assert heard(model).count("西湖") == 1
    other.say(other.create("/threads", model_id=model_id), "报销单寄到哪里？")
    assert "西湖" not in heard(model)

    [memory] = user.all("/memories")
    model.will(
        [{"reasoning_content": "是西湖那条"}, use("list_files")],
        [use("search_memory", query="报销")],
        [use("forget_memory", id=memory["id"][:8])],
    )
    user.say(second, "忘掉它")
    assert ("西湖" in model.bodies[-2].decode(), "西湖" in heard(model), user.all("/memories")) == (True, False, [])
    user.say(thread, "and here?")
    assert "西湖" not in heard(model)


def test_a_fast_model_titles_the_thread_once(own_server, model):
    user, model.errand = own_server.admin, ["「差旅报销」\n"]
    thread = user.create("/threads", model_id=own_server.new_model(model, tier="fast"))
    user.say(thread, "帮我看看")
    eventually(lambda: user.all("/threads")[0]["title"] == "差旅报销")
    user.say(thread, "again")
    assert ["tools" in json.loads(body) for body in model.bodies] == [True, False, True]
