import json
from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile

from tests.support.model import Refuse, use
from tests.support.postgres import tamper


def head(auditor, thread):
    return auditor.all(f"/audit/threads/{thread}/events")[-1]["version"]


def test_plan_files_and_open_requests_come_back_as_they_stood(server, user, auditor, thread, model):
    model.will(
        [use("write_file", name="a.md", content="一"), use("update_plan", steps=[{"text": "draft"}])],
        [use("ask_user", question="Go on?")],
        [use("write_file", name="a.md", content="二"), use("update_plan", steps=[{"text": "send"}])],
    )
    user.say(thread, "go")
    then, path = head(auditor, thread), f"/audit/threads/{thread}"
    user.resolve(thread, user.all("/pending-requests")[0], "answer", text="yes")
    user.ok("DELETE", f"/threads/{thread}")

    def summary(**params):
        moment = auditor.ok("GET", path, params=params)
        files = [auditor.get(f"{path}/events/{file['event']}/file").text for file in moment["artifacts"]]
        return moment["plan"][0]["text"], files, [one["prompt"] for one in moment["open_requests"]], moment["deleted"]

    assert summary(at_version=then) == ("draft", ["一"], ["Go on?"], False)
    assert summary() == ("send", ["二"], [], True)
    assert [auditor.refused("GET", f"{path}/events/{version}/file")[0] for version in (1, 10**20)] == [404, 404]
    assert len(auditor.all("/audit/log", resource_id=thread, action="audit.file_downloaded")) == 4
    [approval] = auditor.all("/audit/approvals", thread_id=thread)
    assert (approval["prompt"], approval["resolved_by"]) == ("Go on?", user.id)
    server.admin.ok("POST", f"/admin/threads/{thread}/erase", json={"reason": "asked"})
    assert auditor.refused("GET", path)[0] == 404


def test_a_branch_that_was_edited_away_can_be_read(user, auditor, thread, model):
    model.will(["1"], ["2"], ["3"])
    user.say(thread, "kept")
    user.say(thread, "regretted")
    message = user.all(f"/threads/{thread}/messages")[2]
    user.ok("POST", f"/threads/{thread}/messages/{message['id']}/edit", json={"text": "better"})
    [branch] = auditor.all(f"/audit/threads/{thread}/branches")
    messages = auditor.all(f"/audit/threads/{thread}/branches/{branch['version']}", limit=1)
    assert [message["text"] for message in messages] == ["regretted", "2"]


def test_a_compaction_is_shown_beside_what_it_replaced(server, user, auditor, model):
    model.max_bytes, model.otherwise, model.errand = 30_000, ["长" * 2500], ["A summary."]
    thread = user.create("/threads", model_id=(model_id := server.new_model(model, context_window=1_000_000)))
    for number in range(6):
        user.say(thread, f"第{number}问")
    server.admin.delete(f"/admin/models/{model_id}")
    first = auditor.all(f"/audit/threads/{thread}/compactions", limit=1)[0]
    compaction = auditor.ok("GET", f"/audit/threads/{thread}/compactions/{first['version']}")
    assert "A summary." in first["summary"] and "A summary." in compaction["preface"]
    assert "第0问" in [message["text"] for message in compaction["replaced"]]
    assert max(message["version"] for message in compaction["replaced"]) < first["keep_from"]


def test_a_call_shows_its_check_its_outcome_and_the_configuration_of_its_time(own_server, model):
    user, auditor, admin = own_server.new_account(), own_server.new_account("auditor"), own_server.admin
    thread = user.create("/threads", model_id=(model_id := own_server.new_model(model, api_key="a-secret-key")))
    model.will(["你好"], Refuse(400, "bad request"))
    own_server.configure(max_turns_per_run=7)
    user.say(thread, "one")
    own_server.configure(max_turns_per_run=8)
    admin.ok("PATCH", f"/admin/models/{model_id}", json={"model": "newer"})
    user.say(thread, "two")

    def calls():
        return [auditor.ok("GET", f"/audit/calls/{call['id']}") for call in auditor.all("/audit/calls")]

    answered, failed = calls()
    assert (answered["request_check"], answered["request_digest"]) == ("matches", sha256(model.bodies[0]).hexdigest())
    assert (answered["reply"]["text"], answered["error_message"]) == ("你好", None)
    assert failed["call"]["status"] == "error" and failed["error_message"]
    for call, expected in (answered, ("scripted", 7)), (failed, ("newer", 8)):
        values = {item["kind"]: item["value"] for item in call["configuration"]}
        assert (values["model"]["model"], values["settings"]["max_turns_per_run"]) == expected
        assert "a-secret-key" not in str(call)

    own_server.stop()
    tamper(own_server.database_url, "update events set state = state || 'x'::bytea where topic = 'head.stored.v1'")
    own_server.start()
    assert {call["request_check"] for call in calls()} == {"damaged"}
    path = f"/audit/calls/{answered['call']['id']}/request"
    assert auditor.refused("GET", path) == (503, "request.damaged")
    with ZipFile(BytesIO(auditor.get(f"/audit/threads/{thread}/bundle").content)) as bundle:
        assert len(json.loads(bundle.read("manifest.json"))["unavailable"]) == 2
