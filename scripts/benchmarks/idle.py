"""A server with little to do: its start, its CPU, and the memory of streams on which nothing happens."""

import resource
import socket
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from scripts.benchmarks.figures import Figure, at_most, ms_of, noted
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site
from tests.support.server import Server

_STREAMS, _WATCH_S, _SETTLE_S = 10_000, 30, 3


def measure(plan: Plan) -> Iterator[Figure]:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        server.stop()
        yield at_most("Ready, with the start of its private PostgreSQL", ms_of(server.start) / 1000, 2, "s")
    with open_site() as site, ExitStack() as streams:
        yield at_most("Ready, with PostgreSQL running", statistics.median(site.restart() for _ in range(3)), 2, "s")
        site.turn(site.user.create("/threads"), "Hello.")
        yield at_most(
            "Idle CPU of the server and PostgreSQL", _cpu_percent(site, plan.sized(_WATCH_S)), 1, "% of a core"
        )
        yield noted("Its memory", site.megabytes(), "MB")

        count = plan.sized(_STREAMS)
        for _ in range(count):
            thread = site.user.create("/threads")
            stream = streams.enter_context(socket.create_connection(("127.0.0.1", site.server.port), timeout=60))
            headers = f"host: 127.0.0.1\r\nauthorization: Bearer {site.user.token}"
            stream.sendall(f"GET /api/v1/threads/{thread}/stream HTTP/1.1\r\n{headers}\r\n\r\n".encode())
            assert stream.recv(4096).startswith(b"HTTP/1.1 200")
        yield noted(f"CPU with {count:,} idle streams", _cpu_percent(site, plan.sized(_WATCH_S // 2)), "% of a core")
        yield at_most("Memory with them, each on a thread of its own", site.megabytes(), 500, "MB")
        site.script(["Yes."])
        site.user.ok("POST", f"/threads/{thread}/runs", json={"text": "Still there?"})
        while b"run_ended" not in (received := stream.recv(1 << 16)):
            assert received, "the stream was closed"


def _cpu_percent(site: Site, seconds: int) -> float:
    time.sleep(_SETTLE_S)
    before = site.cpu_seconds()
    time.sleep(seconds)
    return 100 * (site.cpu_seconds() - before) / seconds
