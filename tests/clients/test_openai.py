import threading

import openai
import pytest

from tests.support.model import HANG, Finish, Refuse, use
from tests.support.waiting import eventually


def connect(server, token):
    return openai.OpenAI(base_url=server.url + "/v1", api_key=token)


def dialogue(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


def text_of(reply):
    return reply.choices[0].message.content


@pytest.fixture
def client(server, user):
    token = user.ok("POST", "/auth/tokens", json={"name": "script", "scopes": ["chat:use", "agent:read"]})["token"]
    with connect(server, token) as client:
        yield client


@pytest.fixture
def ask(client, agent):
    return lambda messages, **options: client.chat.completions.create(model=agent, messages=messages, **options)


def test_the_models_are_the_callers_agents(server, client, agent):
    assert {("lobster", "Lobster"), (agent, "文书")} <= {(one.id, one.name) for one in client.models.list()}
    assert client.models.retrieve("文书").id == agent
    assert text_of(client.chat.completions.create(model="lobster", messages=dialogue("hi"))) == "ok"
    with connect(server, server.new_account().token) as stranger:
        assert agent not in [one.id for one in stranger.models.list()]
        with pytest.raises(openai.NotFoundError):
            stranger.chat.completions.create(model=agent, messages=dialogue("hi"))


def test_a_reply_is_the_same_streamed_and_whole(ask, model):
    script = [{"reasoning_content": "hm"}, "先写", use("write_file", name="a.md", content="x")], ["写", "好了"]
    model.will(*script, *script)
    whole = ask(dialogue("写"), temperature=0.2, top_p=1, max_tokens=5, seed=1, tools=[], n=1)
    chunks = list(ask(dialogue("写"), stream=True, stream_options={"include_usage": True}))
    assert text_of(whole) == "".join(c.choices[0].delta.content or "" for c in chunks[:-1]) == "先写\n\n写好了"
    assert whole.choices[0].message.reasoning_content == "hm"
    assert whole.choices[0].finish_reason == chunks[-2].choices[0].finish_reason == "stop"
    assert whole.usage == chunks[-1].usage and (whole.usage.prompt_tokens, whole.usage.total_tokens) == (22, 32)
    model.will(["cut", Finish("length")])
    assert ask(dialogue("写")).choices[0].finish_reason == "length"


def test_a_conversation_goes_on_in_its_own_thread_and_is_stored_once(ask, user, model):
    model.will(["one"], ["two"], ["one more"], ["two more"])
    first, second = (ask(dialogue("hi")).lobster["thread_id"] for _ in range(2))
    assert ask(dialogue("hi", "one", "and?")).lobster["thread_id"] == first
    for number in range(11):
        user.say(user.create("/threads"), str(number))
    assert ask(dialogue("hi", "two", "and?")).lobster["thread_id"] == second
    assert ask(dialogue("hi", "one", "and?", "one more", "bye")).lobster["thread_id"] == first
    assert [text for _, text in user.transcript(first)] == ["hi", "one", "and?", "one more", "bye", "ok"]


def test_any_other_history_makes_a_new_thread_that_says_so(ask, user, auditor, model):
    first = ask(dialogue("hi")).lobster["thread_id"]
    changed = ask(dialogue("hi", "never said", "and?")).lobster["thread_id"]
    assert changed != first and model.last_heard("assistant") == ["never said"]
    assert "supplied the earlier messages" in model.last_heard("user")[0]
    assert len(auditor.all("/audit/calls", thread_id=changed)) == 1
    assert ask(dialogue("hi", "never said", "and?", "ok", "more")).lobster["thread_id"] == changed
    with user.following(changed) as frames:
        assert frames.until_runs_end(2).text == "never saidokok"
    user.say(first, "typed in the browser")
    assert ask(dialogue("hi", "ok", "and?")).lobster["thread_id"] != first
    long = ask([{"role": "assistant", "content": "Welcome"}, *dialogue(*map(str, range(601)))])
    assert len(user.transcript(long.lobster["thread_id"])) == 603


def test_a_system_message_is_a_note_that_may_change(ask, model):
    threads = {
        ask([{"role": "system", "content": rule}, *dialogue(*texts)]).lobster["thread_id"]
        for rule, texts in [("RULE-A", "a"), ("RULE-A", ["a", "ok", "b"]), ("RULE-B", ["a", "ok", "b", "ok", "c"])]
    }
    assert len(threads) == 1 and "RULE" not in model.last_heard("system")[0]
    assert [("RULE-A" in text, "RULE-B" in text) for text in model.last_heard("user")] == [(1, 0), (0, 0), (0, 1)]


def test_a_picture_is_stored_once(ask, user, model, picture):
    look = [
        {"type": "text", "text": "?"},
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{picture}"}},
    ]
    for messages in dialogue(look), dialogue(look, "ok", "and?"), dialogue(look, "other", "and?"):
        thread = ask(messages).lobster["thread_id"]
        assert model.bodies[-1].count(b"data:image/") == len(user.all(f"/threads/{thread}/files")) == 1
    assert len(user.all("/threads")) == 2


def test_a_file_may_be_bare_base64_and_a_name_may_hold_a_slash(client, user, agent):
    user.ok("PATCH", f"/agents/{agent}", json={"name": (name := "法务/合同 审查")})
    assert client.models.retrieve(name).id == agent
    file = {"type": "file", "file": {"filename": "合同.txt", "file_data": "5L2g5aW9"}}
    reply = client.chat.completions.create(model=name, messages=dialogue([file]))
    [stored] = user.all(f"/threads/{reply.lobster['thread_id']}/files")
    assert (stored["name"], stored["characters"]) == ("合同.txt", 2)


def test_a_run_that_needs_a_person_says_so(ask, user, model):
    model.will([use("ask_user", question="哪一天？")], [use("confirm_action", summary="发出通知")], ["已发出"])
    asked = ask(dialogue("写通知"))
    assert (text_of(asked), asked.lobster["exit_reason"]) == ("哪一天？", "pending")
    waiting = ask(dialogue("写通知", "哪一天？", "周五"))
    assert "发出通知" in text_of(waiting) and "needs approval" in text_of(waiting)
    thread, (request,) = asked.lobster["thread_id"], waiting.lobster["pending_requests"]
    assert user.resolve(thread, request, "approve").text == "已发出"
    assert ask(dialogue("写通知", "哪一天？", "周五", text_of(waiting), "好")).lobster["thread_id"] == thread


def test_a_client_that_leaves_stops_its_run(ask, user, model):
    model.will(["half", HANG])
    with ask(dialogue("go"), stream=True) as chunks:
        next(chunk for chunk in chunks if chunk.choices[0].delta.content)
    thread = user.all("/threads")[0]["id"]
    eventually(lambda: user.exits(thread) == ["cancelled"])
    assert ask(dialogue("go", "hal", "again")).lobster["thread_id"] == thread


def test_a_client_that_gives_up_waiting_stops_its_run(client, agent, user, model):
    model.will([HANG])
    with pytest.raises(openai.APITimeoutError):
        client.with_options(timeout=1, max_retries=0).chat.completions.create(model=agent, messages=dialogue("go"))
    eventually(lambda: [user.exits(thread["id"]) for thread in user.all("/threads")] == [["cancelled"]])


def test_a_failed_run_is_an_error_that_the_client_does_not_retry(ask, user, model):
    model.otherwise = Refuse(400)
    with pytest.raises(openai.InternalServerError) as failure:
        ask(dialogue("go"))
    assert failure.value.code.startswith("model.") and len(user.all("/threads")) == 1
    with pytest.raises(openai.APIError) as streamed:
        list(ask(dialogue("go"), stream=True))
    assert streamed.value.code == failure.value.code


def test_refusals_are_in_openais_shape_and_leave_no_thread(server, ask, user, auditor):
    def showing(url):
        return dialogue([{"type": "image_url", "image_url": {"url": url}}])

    for code, messages, options in [
        ("request.unsupported", dialogue("hi"), {"n": 2}),
        ("request.unsupported", dialogue("hi"), {"tools": [{"type": "function", "function": {"name": "f"}}]}),
        ("request.unsupported", dialogue("hi"), {"response_format": {"type": "json_object"}}),
        ("request.unsupported", showing(server.url + "/healthz"), {}),
        ("request.invalid", showing("data:image/png;base64,A"), {}),
        ("request.invalid", [], {}),
        ("message.empty", dialogue("hi", "ok"), {}),
        ("message.too_long", dialogue("x" * 500_001, "ok", "hi"), {}),
    ]:
        with pytest.raises(openai.APIStatusError) as refusal:
            ask(messages, **options)
        assert (refusal.value.code, refusal.value.type) == (code, "invalid_request_error")
    assert user.all("/threads") == []
    for token, code in ("wrong", "auth.required"), (auditor.token, "auth.forbidden"):
        with connect(server, token) as outsider, pytest.raises(openai.APIStatusError) as refusal:
            outsider.models.list()
        assert refusal.value.code == code


def test_masking_and_limits_hold(own_server, model):
    own_server.new_model(model)
    own_server.configure(blocked_terms=["绝密"], max_runs_per_user=1)
    model.will(["这是绝", "密。", go_on := threading.Event()])
    with connect(own_server, own_server.admin.token).with_options(max_retries=0) as client:
        chunks = client.chat.completions.create(model="lobster", messages=dialogue("a"), stream=True)
        with pytest.raises(openai.RateLimitError) as refusal:
            client.chat.completions.create(model="lobster", messages=dialogue("b"))
        go_on.set()
        text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert text.startswith("这是") and "绝" not in text and refusal.value.response.headers["retry-after"]
