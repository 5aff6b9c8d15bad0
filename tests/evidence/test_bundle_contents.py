"""Every request that a model got is in the bundle, byte for byte, whatever the thread went through."""

import io
import json
import zipfile
from contextlib import closing

import pytest
from PIL import Image

from app.evidence.inspection import inspect_bundle
from app.evidence.signing import PublicKey
from tests.mcp.desk import Desk
from tests.mcp.office import Office


@pytest.fixture
def checked(auditor):
    """The members of a thread's bundle, which must verify and lack nothing."""
    key = PublicKey(auditor.get("/audit/evidence/public-key").text.strip())

    def checked(thread):
        bundle = io.BytesIO(auditor.get(f"/audit/threads/{thread}/bundle").raise_for_status().content)
        assert inspect_bundle(bundle, key).manifest.unavailable == []
        with zipfile.ZipFile(bundle) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return checked


def within(folder, members):
    return [content for name, content in members.items() if name.startswith(folder)]


def topics(members):
    return {json.loads(line)["topic"] for line in members["events.jsonl"].splitlines()}


def test_a_picture_and_a_fork_that_outlives_its_source(server, user, model, checked):
    Image.effect_noise((60, 80), 60).convert("RGB").save(photo := io.BytesIO(), "PNG")
    thread = user.create("/threads", title="照片", model_id=server.new_model(model, images=True))
    user.say(thread, "看", file_ids=[user.upload(thread, "照片.png", photo.getvalue())["id"]])
    user.say(thread, "again")
    source, sent = checked(thread), len(model.bodies)
    assert sorted(within("requests/", source)) == sorted(model.bodies) and b"base64" in model.bodies[-1]

    fork = user.create(f"/threads/{thread}/fork")
    server.admin.ok("POST", f"/admin/threads/{thread}/erase", json={"reason": "asked"})
    user.say(fork, "in the fork")
    forked = checked(fork)
    assert sorted(within("requests/", forked)) == sorted(model.bodies[sent:]) and b"base64" in model.bodies[-1]
    assert photo.getvalue() in within("files/", source) and photo.getvalue() in within("files/", forked)
    assert "看" in forked["report.html"].decode()


def test_a_compaction_and_what_it_replaced(server, user, model, checked):
    model_id = server.new_model(model, context_window=10_000, max_output_tokens=1000)
    thread = user.create("/threads", title="长", model_id=model_id)
    model.errand, model.otherwise = ["A summary."], ["长" * 2000]
    for n in range(8):
        user.say(thread, f"第{n}问")
    members = checked(thread)
    assert "history.compacted.v1" in topics(members)
    assert sorted(within("requests/", members)) == sorted(model.bodies)
    assert all(text in members["report.html"].decode() for text in ("第0问", "A summary."))


def test_an_outside_call_and_who_approved_it(server, model, checked):
    with closing(Office()) as office, closing(Desk(server, model, url=office.url)) as desk:
        desk.user.ok("PATCH", f"/threads/{desk.thread}", json={"title": "付款"})
        desk.ask(desk.use(invoice="发票 7"))
        desk.decide("approve")
        members = checked(desk.thread)
    assert sorted(within("requests/", members)) == sorted(model.bodies)
    events = [json.loads(line) for line in members["events.jsonl"].splitlines()]
    [closed], [sent] = ([e for e in events if e["topic"] == f"{t}.v1"] for t in ("request.closed", "tool.sent"))
    assert json.loads(closed["clear"])["actor_id"] == desk.user.id
    assert json.loads(json.loads(sent["sealed"])["arguments"]) == {"invoice": "发票 7"}
    assert "approved" in members["report.html"].decode()
