from tests.support.model import HANG, use
from tests.support.postgres import dump, query
from tests.support.waiting import eventually

SECRET = "quokka机密"


def test_requests_come_back_byte_for_byte_and_the_reading_is_logged(user, auditor, thread, model):
    model.will([use("write_file", name="a.md", content="文" * 40_000)])
    user.say(thread, "one")
    user.say(thread, "二")
    calls = auditor.all("/audit/calls", thread_id=thread, limit=2)
    assert [auditor.get(f"/audit/calls/{call['id']}/request").content for call in calls] == model.bodies
    entries = auditor.all("/audit/log", resource_id=thread, limit=1)
    assert [entry["actor_id"] for entry in entries if entry["action"] == "audit.request_read"] == [auditor.id] * len(
        calls
    )


def test_neither_the_database_nor_the_files_nor_the_servers_log_show_a_conversation(server, user, thread, model):
    model.will([use("write_file", name=SECRET, content=SECRET)], [SECRET, HANG])
    with user.sending(thread, SECRET, headers={"idempotency-key": "quokka"}) as frames:
        frames.until_text(SECRET)
        user.get(f"/threads/{thread}/messages", params={"cursor": SECRET})
        user.all("/threads")
        assert b"quokka" not in dump(server.database_url)
        user.ok("POST", f"/threads/{thread}/cancel")
    eventually(lambda: frames.seen[0]["run_id"] in server.output)
    assert "quokka" not in server.output
    assert not any(b"quokka" in path.read_bytes() for path in server.data_dir.rglob("*") if path.is_file())


def test_erasure_stops_the_run_and_destroys_the_content_but_not_the_record(server, user, auditor, thread, model):
    model.will([use("write_file", name="a.md", content=SECRET)], [SECRET, HANG])
    with user.sending(thread, SECRET) as frames:
        frames.until_text(SECRET)
        for _ in "first", "again":
            server.admin.ok("POST", f"/admin/threads/{thread}/erase", json={"reason": "asked"})
        frames.to_end()
    eventually(model.hung_up.is_set)
    for table in "stream_keys", "drafts":
        assert query(server.database_url, f"select 1 from {table} where originator_id = %s", thread) == []
    assert not list(server.data_dir.rglob(thread.replace("-", "")))
    events = auditor.all(f"/audit/threads/{thread}/events")
    assert (events[-1]["topic"], {event["data"] for event in events}) == ("stream.erased.v1", {None})
    first, _ = auditor.all("/audit/calls", thread_id=thread)
    assert first["output_tokens"] == 5
    assert auditor.refused("GET", f"/audit/calls/{first['id']}/request")[0] == 404
    assert "asked" in [entry["details"].get("reason") for entry in auditor.all("/audit/log", resource_id=thread)]
    assert user.refused("POST", f"/threads/{thread}/runs", json={"text": "x"})[0] == 404
    assert server.run("verify").returncode == 0
