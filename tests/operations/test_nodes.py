"""Two nodes on one database, behind nginx."""

import os
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import pytest

from tests.operations.neighbours import nginx
from tests.support.model import HANG
from tests.support.postgres import new_database
from tests.support.server import PASSWORD, Client, Server
from tests.support.waiting import eventually

TOKEN = {"authorization": "Bearer for prometheus"}


@pytest.fixture(scope="module")
def nodes(cluster, tmp_path_factory):
    folder, variables = tmp_path_factory.mktemp("data"), {"LOBSTER_METRICS_TOKEN": "for prometheus"}
    with (
        new_database(cluster) as url,
        Server(folder, url, options=["--drain", "1"], variables=variables) as one,
        Server(folder, url, options=["--notice", "1", "--drain", "20"]) as two,
    ):
        one.configure(max_runs_per_user_per_minute=10_000)
        yield one, two


@pytest.fixture
def chat(nodes, model):
    """One person on each node, and their thread."""
    one, two = nodes
    here, model_id = one.new_account(), one.new_model(model)
    yield here, Client(two, here.token), here.create("/threads", model_id=model_id)
    one.admin.delete(f"/admin/models/{model_id}")


def test_configuration_limits_and_revocations_hold_on_the_other_node(nodes, chat, model):
    (one, two), (here, there, thread) = nodes, chat
    second = there.create("/threads")
    one.configure(max_runs_per_user=1)
    eventually(lambda: two.admin.ok("GET", "/admin/settings")["max_runs_per_user"] == 1)
    model.will(["held", HANG])
    with here.sending(thread, "go") as frames:
        frames.until_text("held")
        eventually(lambda: there.post(f"/threads/{second}/runs", json={"text": "more"}).status_code == 429)
        there.ok("POST", f"/threads/{thread}/cancel")
        assert frames.to_end().exit_reason == "cancelled"
    eventually(lambda: there.post(f"/threads/{second}/runs", json={"text": "more"}).is_success)
    one.configure(max_runs_per_user=5)

    made = here.ok("POST", "/auth/tokens", json={"name": "script", "scopes": ["chat:use"]})
    script, signed_out = Client(two, made["token"]), two.sign_in(here.username)
    script.ok("GET", "/threads")
    here.ok("DELETE", f"/auth/tokens/{made['id']}")
    Client(one, signed_out.token).ok("POST", "/auth/logout")
    eventually(lambda: script.get("/threads").status_code == signed_out.get("/threads").status_code == 401)

    model.will(["again", HANG])
    with there.sending(thread, "go") as frames:
        frames.until_text("again")
        model.hung_up.clear()
        one.admin.ok("PATCH", f"/admin/users/{here.id}", json={"enabled": False})
        frames.to_end()
    assert there.refused("GET", "/threads")[0] == 401
    assert model.hung_up.wait(30)


def test_a_stopping_node_fails_readiness_closes_its_port_and_finishes_its_run(nodes, chat, model):
    (_, two), (here, there, thread) = nodes, chat

    def status(path):
        try:
            return httpx.get(two.url + path, verify=False).status_code
        except httpx.TransportError:
            return None

    model.will(["begun", go_on := Event(), " and finished"])
    with there.sending(thread, "go") as frames:
        frames.until_text("begun")
        two.process.terminate()
        eventually(lambda: status("/healthz") == 503)
        eventually(lambda: status("/livez") is None)
        go_on.set()
        assert (frames.to_end().text, frames.exit_reason) == ("begun and finished", "normal")
    assert (two.process.wait(), here.exits(thread)) == (0, ["normal"])
    two.start()


def test_a_run_that_outlasts_the_drain_goes_on_elsewhere(nodes, chat, model):
    (one, _), (here, there, thread) = nodes, chat
    model.will(["shown", HANG], ["the rest"])
    with here.sending(thread, "go") as frames:
        frames.until_text("shown")
        assert one.stop() == 0
    with there.following(thread, frames.seen[-1]["frame_id"]) as resumed:
        assert resumed.until_runs_end(2).text == "the rest"
    assert there.transcript(thread) == [("user", "go"), ("assistant", "shown"), ("assistant", "the rest")]
    one.start()


def test_a_rolling_restart_behind_nginx_fails_no_request(nodes, chat, model, tmp_path):
    (here, _, thread), done = chat, Event()
    with nginx(tmp_path, *nodes) as proxy, ThreadPoolExecutor() as pool:
        user = Client(proxy, here.token)
        login = Client(proxy).post("/auth/login", json={"username": here.username, "password": PASSWORD})
        assert "secure" in login.headers["set-cookie"].lower()
        assert httpx.get(proxy.url + "/metrics", headers=TOKEN, verify=False).status_code == 404
        file = user.upload(thread, "big.txt", data := os.urandom(600_000).hex().encode())
        assert user.get(f"/files/{file['id']}/download").content == data
        user.ok("GET", "/threads", params={"q": "confidential"})
        model.will(["unbuffered", go_on := Event()])
        with user.sending(thread, "go") as frames:
            frames.until_text("unbuffered")
            go_on.set()

        def talk(thread):
            count = 0
            while not done.wait(0.1):
                assert user.say(thread, f"turn {count}").exit_reason == "normal"
                count += 1
            return user.exits(thread) == ["normal"] * count

        talkers = [pool.submit(talk, user.create("/threads")) for _ in range(2)]
        try:
            for node in nodes:
                assert node.stop() == 0
                node.start()
                seen = node.output.count("run.ended")
                eventually(lambda node=node, seen=seen: node.output.count("run.ended") > seen)
        finally:
            done.set()
        assert all(talker.result() for talker in talkers)
    assert "/threads 200" in (logged := proxy.access_log.read_text()) and "confidential" not in logged


def test_metrics_need_their_token_and_hold_no_text_or_id(nodes, chat):
    (one, two), (here, _, thread) = nodes, chat
    here.say(thread, "confidential")
    here.get("/confidential/path")
    assert httpx.get(two.url + "/metrics", headers=TOKEN).status_code == 404
    for headers in {}, one.admin.headers, {"authorization": "Bearer é".encode()}:
        assert httpx.get(one.url + "/metrics", headers=headers).status_code == 401
    text = httpx.get(one.url + "/metrics", headers=TOKEN).text
    assert 'lobster_requests_total{method="POST",route="/api/v1/threads/{thread_id}/runs",status="200"}' in text
    assert 'lobster_runs_ended_total{exit_reason="normal"}' in text and "lobster_nodes 2.0" in text
    assert not [word for word in ("confidential", thread, here.id, here.username) if word in text]
