import asyncio
import json
import os
import socket
from types import SimpleNamespace

import httpx
import pytest
from litestar import Litestar, Request, route

from app.api.http import open_streams, problems
from app.api.http.shedding import Capacity, Shedder
from app.api.http.slow_readers import SlowReaders
from domain.errors import Unavailable
from tests.support.server import Client
from tests.support.waiting import eventually, soon

BODY = bytes(60_000)


@pytest.fixture
async def small():
    """An application with little room, whose requests end when `go` is set."""
    small = SimpleNamespace(go=asyncio.Event(), streams=0, appends=0)

    @route("/", http_method=["GET", "POST"], status_code=200)
    async def work(request: Request) -> None:
        await request.body()
        await small.go.wait()

    capacity = Capacity(requests=3, body_bytes=500_000, pause_s=0.05, waiting_appends=5)
    small.shedder = Shedder(lambda: small.streams, lambda: small.appends, capacity)
    handlers = {Exception: problems.respond}
    app = Litestar([work], middleware=[small.shedder.middleware], exception_handlers=handlers, logging_config=None)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1") as small.client:
        yield small
    assert (small.shedder.requests, small.shedder.body_bytes) == (0, 0)


def is_shed(response):
    return (response.status_code, response.json()["code"]) == (503, "server.overloaded") and response.headers[
        "retry-after"
    ]


async def test_requests_past_the_limit_are_shed_and_open_streams_do_not_count(small):
    waiting = [asyncio.create_task(small.client.get("/")) for _ in range(3)]
    await soon(lambda: small.shedder.requests == 3)
    assert is_shed(await small.client.get("/"))
    small.streams = 1
    waiting.append(asyncio.create_task(small.client.get("/")))
    await soon(lambda: small.shedder.requests == 4)
    small.go.set()
    assert [response.status_code for response in await asyncio.gather(*waiting)] == [200] * 4


async def test_bodies_share_one_budget_whether_or_not_they_announce_their_size(small):
    async def chunked():
        yield BODY

    first = asyncio.gather(*(small.client.post("/", content=BODY) for _ in range(2)))
    await soon(lambda: small.shedder.body_bytes == 8 * len(BODY))
    assert is_shed(await small.client.post("/", content=BODY))
    assert is_shed(await small.client.post("/", content=chunked()))
    small.go.set()
    assert (
        all(response.is_success for response in await first) and (await small.client.post("/", content=BODY)).is_success
    )


async def test_a_body_costs_what_its_values_take_in_memory(small):
    response = await small.client.post(
        "/", content=b"[" + b"{}," * 6000, headers={"content-type": "multipart/form-data"}
    )
    assert (response.status_code, response.json()["detail"]) == (413, "The body holds too many values.")


def test_only_a_small_body_is_taken_before_signing_in(server):
    guess = {"username": "a", "password": "\U0001f99e" * 1024}
    assert Client(server).refused("POST", "/auth/login", content=json.dumps(guess))[0] == 401
    assert Client(server).refused("POST", "/auth/login", content=json.dumps(guess) + " " * 65_536)[0] == 413


def test_headers_that_do_not_end_are_refused(server):
    assert httpx.get(server.url + "/healthz", headers={"cookie": "a" * 60_000}).is_success
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as client:
        client.sendall(b"GET /healthz HTTP/1.1\r\ncookie: ".ljust(65_537, b"a"))
        assert client.recv(12) == b"HTTP/1.1 400"


def reading(readers, data, reads):
    """A client that takes a piece whenever `reads` is set. The task gives what it got."""

    async def app(scope, receive, send):
        await send({"type": "http.response.body", "body": data})

    async def read():
        pieces = []

        async def send(message):
            await reads.wait()
            pieces.append(message)

        await readers.serve(app, {}, None, send)
        return b"".join(piece["body"] for piece in pieces), [piece["more_body"] for piece in pieces]

    return asyncio.create_task(read())


async def test_the_reader_that_has_stalled_longest_makes_room_for_a_new_reply():
    data, readers, reads = os.urandom(150_000), SlowReaders(300_000, 60), asyncio.Event()
    first, *others = (reading(readers, data, reads) for _ in range(3))
    assert await first == (b"", [])
    reads.set()
    assert await asyncio.gather(*others) == [(data, [True, True, False])] * 2
    assert readers.unread_bytes == 0


async def test_a_reader_that_pauses_too_long_is_dropped():
    readers = SlowReaders(300_000, 0.01)
    assert (await reading(readers, bytes(150_000), asyncio.Event()), readers.unread_bytes) == ((b"", []), 0)


async def test_a_body_that_stalls_gives_its_room_back(small):
    async def stalling():
        yield BODY
        await small.go.wait()

    assert (await small.client.post("/", content=stalling())).json()["code"] == "request.stalled"


async def test_a_backlog_of_appends_sheds_changes_but_not_reads(small):
    small.appends = 5
    small.go.set()
    assert is_shed(await small.client.post("/")) and (await small.client.get("/")).is_success


def test_a_full_node_opens_no_more_streams():
    streams = open_streams.OpenStreams()
    streams.followers = dict.fromkeys(range(open_streams.MAX_STREAMS))
    with pytest.raises(Unavailable):
        streams.check_room(None, 1)


def test_a_stream_too_many_is_refused_before_its_run_starts(own_server, model):
    own_server.new_model(model)
    own_server.configure(max_streams_per_user=1)
    user, other = own_server.admin, own_server.new_account()
    thread, streamed = user.create("/threads"), {"json": {"text": "hi"}, "headers": {"accept": "text/event-stream"}}
    with user.following(thread):
        assert user.refused("GET", f"/threads/{thread}/stream") == (429, "stream.too_many")
        assert user.refused("POST", f"/threads/{thread}/runs", **streamed) == (429, "stream.too_many")
        assert user.exits(thread) == [] and other.say(other.create("/threads"), "hi").text == "ok"
    eventually(lambda: user.post(f"/threads/{thread}/runs", **streamed).is_success)
