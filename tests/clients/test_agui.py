import json
import subprocess
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.model import HANG, Refuse, use
from tests.support.waiting import eventually

THREAD = "any string / 任意"


def said(content, role="user"):
    return {"id": uuid4().hex, "role": role, "content": content}


def resolved(interrupt, payload):
    return {"interruptId": interrupt["id"], "status": "resolved", "payload": payload}


def body(*messages, **more):
    return {"threadId": THREAD, "runId": uuid4().hex, "messages": messages, **more}


def post(client, agent, sent):
    """The events of a run, without the ids that the client chose."""
    lines = client.post(f"/ag-ui/{agent}", json=sent).raise_for_status().content.split(b"\n")
    return [json.loads(line[5:]) | {"runId": None} for line in lines if line.startswith(b"data:")]


def thread_of(events):
    return events[1]["value"]["id"]


@pytest.fixture
def run(server, user, agent):
    command = ["node", Path(__file__).with_name("agui.js"), f"{server.url}/api/v1/ag-ui/{agent}", user.token, THREAD]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:

        def run(*messages, **parameters):
            print(json.dumps({"messages": messages, **parameters}), file=client.stdin, flush=True)
            result = json.loads(client.stdout.readline())
            assert (result["error"], result["warnings"]) == (None, [])
            return result["events"], result["messages"]

        yield run


def test_the_official_client_follows_text_reasoning_tools_and_errors(run, user, model, picture):
    thinking = {"reasoning_content": "hm"}
    model.will([thinking, "先", thinking, "写", use("write_file", name="a.md", content="x")], ["好了"])
    look = [
        {"type": "text", "text": "写"},
        {"type": "image", "source": {"type": "data", "value": picture, "mimeType": "image/png"}},
    ]
    events, messages = run(said("earlier"), said("reply", "assistant"), said(look))
    assert events[-1]["outcome"] == {"type": "success"} and b"data:image/" in model.bodies[0]
    _, _, _, reasoning, reply, result, last = messages
    assert (reasoning["content"], reply["content"], last["content"]) == ("hmhm", "先写", "好了")
    assert json.loads(reply["toolCalls"][0]["function"]["arguments"]) == {"name": "a.md", "content": "x"}
    assert result["toolCallId"] == reply["toolCalls"][0]["id"]

    model.will(Refuse(400))
    failed, _ = run(said("more"), context=[{"description": "page", "value": "预算"}])
    assert failed[-1]["type"] == "RUN_ERROR" and "page: 预算" in model.last_heard("user")[-1]
    run(said("one"), said("two"))
    texts = [text for role, text in user.transcript(thread_of(events)) if role == "user"]
    assert texts == ["earlier", "写", "more", "one\n\ntwo"]


def test_the_official_client_resumes_from_interrupts(run, user, model):
    model.will([use("ask_user", question="哪天？"), use("confirm_action", summary="发出")], ["已发出"])
    events, _ = run(said("go"))
    question, approval = events[-1]["outcome"]["interrupts"]
    assert (question["reason"], question["message"], approval["reason"]) == ("input_required", "哪天？", "tool_call")
    events, messages = run(resume=[resolved(question, {"text": "周五"}), resolved(approval, {"approved": True})])
    assert model.last_heard("tool") == ["周五", "The person approved."] and messages[-1]["content"] == "已发出"
    assert [event["type"] for event in events if "TOOL" in event["type"]] == ["TOOL_CALL_RESULT"] * 2

    model.will([use("ask_user", question="还有？")])
    (question,) = run(said("more"))[0][-1]["outcome"]["interrupts"]
    run(said("never mind"), resume=[{"interruptId": question["id"], "status": "cancelled"}])
    assert "never mind" in model.last_heard("user")[-1] and user.all("/pending-requests") == []


def test_replays_change_nothing_and_answers_cannot_be_changed(user, agent, model):
    model.will(
        [use("confirm_action", summary="a"), use("confirm_action", summary="b")], [use("ask_user", question="?")]
    )
    asked = post(user, agent, first := body(said("go")))
    a, b = (resolved(interrupt, {"approved": True}) for interrupt in asked[-1]["outcome"]["interrupts"])

    def refused(*entries):
        return user.refused("POST", f"/ag-ui/{agent}", json=body(resume=entries))

    assert refused(a) == refused(a, b | {"payload": {"approved": True, "editedArgs": {}}}) == (400, "request.invalid")
    assert refused(a, b, b | {"interruptId": str(uuid4())}) == (404, "request.not_found")
    assert len(user.all("/pending-requests")) == 2
    resumed = post(user, agent, body(resume=[a, b]))
    assert post(user, agent, body(resume=[a, b])) == resumed and post(user, agent, first) == asked
    assert refused(a, b | {"status": "cancelled"}) == (409, "request.closed")
    assert len(model.bodies) == 2 and len(user.all("/pending-requests")) == 1


def test_a_document_keeps_its_name_or_gets_one_for_its_type(user, agent):
    user.ok("PATCH", f"/agents/{agent}", json={"name": "法务/合同"})
    part = {"type": "document", "source": {"type": "data", "value": "5L2g", "mimeType": "text/plain; charset=utf-8"}}
    events = post(user, "法务%2F合同", body(said([part, part | {"metadata": {"filename": "合同.md"}}])))
    assert {file["name"] for file in user.all(f"/threads/{thread_of(events)}/files")} == {"file.txt", "合同.md"}


def test_a_thread_id_is_scoped_to_its_user(server, user, agent):
    other, sent = server.new_account(), body(said("mine"))
    mine, theirs = thread_of(post(user, agent, sent)), thread_of(post(other, "lobster", body(said("theirs"))))
    assert user.transcript(mine)[0] == ("user", "mine") and other.transcript(theirs)[0] == ("user", "theirs")
    assert other.refused("POST", f"/ag-ui/{agent}", json=sent) == (404, "model.not_found")
    assert user.refused("POST", f"/ag-ui/{agent}", json=sent | {"tools": [{}]}) == (400, "request.unsupported")
    user.ok("DELETE", f"/threads/{mine}")
    assert user.refused("POST", f"/ag-ui/{agent}", json=sent) == (404, "thread.not_found")


def test_hanging_up_stops_the_run_unless_it_was_a_replay(user, agent, model):
    model.will(["half", HANG])
    path, sent = f"/ag-ui/{agent}", body(said("go"))
    with user.stream("POST", path, json=sent):
        with user.stream("POST", path, json=sent) as replay:
            next(line for line in replay.iter_lines() if "half" in line)
        thread = user.all("/threads")[0]["id"]
        assert user.exits(thread) == [None]
    eventually(lambda: user.exits(thread) == ["cancelled"])
    assert post(user, agent, sent)[-1]["outcome"] == {"type": "cancelled"}


def test_a_replay_after_a_crash_goes_on_through_the_recovery(own_server, model):
    own_server.new_model(model)
    model.will(["half", HANG], ["the rest"])
    admin, sent = own_server.admin, body(said("go"))
    with admin.stream("POST", "/ag-ui/lobster", json=sent) as response:
        lines = response.iter_lines()
        next(line for line in lines if "half" in line)
        own_server.kill()
    own_server.start()
    events = post(admin, "lobster", sent)
    assert [event["delta"] for event in events if "delta" in event] == ["half", "the rest"]
    assert events[-1]["outcome"] == {"type": "success"}
