from io import BytesIO

from docx import Document

from tests.support.model import use
from tests.support.waiting import eventually


def ids(user, thread):
    return {message["text"]: message["id"] for message in user.all(f"/threads/{thread}/messages")}


def act(user, thread, message_id, verb, **fields):
    user.ok("POST", f"/threads/{thread}/messages/{message_id}/{verb}", json=fields or None)
    eventually(lambda: user.exits(thread)[-1])


def test_an_edit_and_a_regeneration_replace_what_follows_but_not_for_auditors(user, auditor, thread, model):
    model.will(["a1"], ["a2"], [use("ask_user", question="?")], ["b2"], ["c2"])
    for text in "q1", "walrus", "q3":
        user.say(thread, text)
    before, old = len(auditor.all(f"/audit/threads/{thread}/events")), ids(user, thread)
    act(user, thread, old["walrus"], "edit", text="new")
    assert model.bodies[-1] == model.bodies[1].replace(b"walrus", b"new")
    act(user, thread, ids(user, thread)["b2"], "regenerate")
    assert model.bodies[-1] == model.bodies[-2]
    assert [text for _, text in user.transcript(thread)] == ["q1", "a1", "new", "c2"]
    assert (user.all("/pending-requests"), user.all("/threads", q="walrus")) == ([], [])
    assert "walrus" in [m["text"] for m in auditor.all(f"/audit/threads/{thread}/messages", at_version=before)]
    for gone, status in (old["q3"], 404), (old["a1"], 400):
        assert user.refused("POST", f"/threads/{thread}/messages/{gone}/edit", json={"text": "x"})[0] == status


def test_a_fork_has_the_conversation_and_files_so_far_and_outlives_its_source(server, user, auditor, thread, model):
    user.upload(thread, "in.txt", b"uploaded")
    model.will(
        ["正在写", use("write_file", name="a.md", content="v1")], ["a1"], [use("write_file", name="a.md", content="v2")]
    )
    user.say(thread, "q1")
    user.say(thread, "q2")
    fork = user.create(f"/threads/{thread}/fork", message_id=ids(user, thread)["a1"])
    expected = user.transcript(thread)[:4]
    server.admin.ok("POST", f"/admin/threads/{thread}/erase", json={"reason": "asked"})

    assert user.transcript(fork) == expected
    assert user.get(f"/artifacts/{user.all(f'/threads/{fork}/artifacts')[0]['id']}/download").text == "v1"
    assert auditor.all("/audit/calls", thread_id=fork) == auditor.all("/audit/tool-calls", thread_id=fork) == []
    model.will([use("read_file", name="in.txt")])
    user.say(fork, "q3")
    assert (model.last_heard("tool")[-1], b"q2" in model.bodies[-1]) == ("uploaded", False)
    with user.following(fork) as frames:
        assert (frames.until_runs_end().text, len(frames.of("tool_call"))) == ("正在写a1ok", 2)
    act(user, fork, ids(user, fork)["q1"], "edit", text="afresh")
    assert user.transcript(fork) == [("user", "afresh"), ("assistant", "ok")]


def test_threads_are_renamed_pinned_and_archived(user, thread):
    other = user.create("/threads", title="other")
    user.ok("PATCH", f"/threads/{thread}", json={"title": "mine", "pinned": True, "favourite": True})
    user.ok("PATCH", f"/threads/{other}", json={"archived": True})
    lists = [{}, {"pinned": False}, {"favourite": True}, {"archived": True}]
    assert [[t["title"] for t in user.all("/threads", **query)] for query in lists] == [
        ["mine"],
        [],
        ["mine"],
        ["other"],
    ]


def test_a_reply_is_rated_and_the_thread_is_exported(user, thread, model):
    model.will(["**答**案"])
    user.say(thread, "a/b 问题")
    user.ok("PUT", f"/threads/{thread}/messages/{ids(user, thread)['**答**案']}/feedback", json={"rating": "down"})
    assert [message["rating"] for message in user.all(f"/threads/{thread}/messages")] == [None, "down"]
    assert user.get(f"/threads/{thread}/export").text.endswith("a/b 问题\n\n## Lobster\n\n**答**案\n")
    exported = user.get(f"/threads/{thread}/export", params={"format": "docx"})
    assert Document(BytesIO(exported.content)).paragraphs[-1].text == "答案"


def test_no_message_spoils_the_export_of_the_others(user, thread, model):
    ragged = "|a|b|\n|-|-|\n|1|2|3|"
    model.will([ragged], ["```python\nnever closed"], ["**答**案"])
    for _ in range(3):
        user.say(thread, "go")
    exported = user.get(f"/threads/{thread}/export", params={"format": "docx"})
    texts = [paragraph.text for paragraph in Document(BytesIO(exported.content)).paragraphs]
    assert texts[4::4] == [ragged, "never closed", "答案"]
