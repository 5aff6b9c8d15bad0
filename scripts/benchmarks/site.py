"""What is measured: the real server with default settings, its own PostgreSQL, and a scripted model."""

import tempfile
import threading
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil

from app.database.private_postgres import PrivatePostgres
from app.environment import Environment
from app.node import Node, open_node
from domain.settings import Settings
from scripts.benchmarks.figures import ms_of
from tests.support.model import ScriptedModel
from tests.support.postgres import query
from tests.support.server import Server

_RATE_LIMITS = {name: 10**6 for name in Settings.__struct_fields__ if name.endswith("_per_minute")}
_TOKEN_EVERY_S = 0.02
STALL_MS = 250
"""A longer gap in a live reply is a stall. Its frames come every 50 ms at best."""


class Site:
    def __init__(self, server: Any, model: Any) -> None:
        self.server, self.model, self.admin = server, model, server.admin
        self.model_id: str = server.new_model(model, context_window=1_000_000)
        server.configure(default_model_id=self.model_id, **_RATE_LIMITS)

    @cached_property
    def user(self) -> Any:
        return self.server.new_account()

    @cached_property
    def auditor(self) -> Any:
        return self.server.new_account("auditor")

    def script(self, reply: Sequence[str], calls: Sequence[object] = ()) -> str:
        """Has the model make these calls, one a turn, and then reply. Returns the text to expect."""
        self.model.bodies.clear()
        self.model.will(*([call] for call in calls), reply)
        return "".join(reply)

    def turn(self, thread: str, text: str, reply: Sequence[str] = ("Done.",), calls: Sequence[object] = ()) -> Any:
        """One run over SSE, checked. Returns its frames."""
        expected, frames = self.script(reply, calls), self.user.say(thread, text)
        results = frames.of("tool_result")
        assert [result["status"] for result in results] == ["ok"] * len(calls), results
        assert (frames.exit_reason, frames.text) == ("normal", expected), frames.seen[-2:]
        return frames

    def lobster(self, *arguments: object) -> None:
        ended = self.server.run(*map(str, arguments))
        assert ended.returncode == 0, ended.stdout + ended.stderr

    def restart(self) -> float:
        """Returns the seconds until it was ready."""
        self.server.stop()
        return ms_of(self.server.start) / 1000

    def sql(self, sql: str) -> Any:
        """The first value of the answer."""
        rows = query(self.server.database_url, sql)
        return rows and rows[0][0]

    @asynccontextmanager
    async def node(self) -> AsyncIterator[Node]:
        """A second node, in this process, for what no route does."""
        async with open_node(Environment.read(self.server.variables)) as node:
            yield node

    def cpu_seconds(self) -> float:
        """Of the server and PostgreSQL, with their children, living or not."""
        record = self.server.data_dir.with_name("postgres") / "cluster/postmaster.pid"
        total = 0.0
        for root in map(psutil.Process, (self.server.process.pid, int(record.read_text().split()[0]))):
            for process in root, *root.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    total += sum(process.cpu_times()[:4])
        return total

    def megabytes(self) -> float:
        return psutil.Process(self.server.process.pid).memory_info().rss / 1e6

    @contextmanager
    def live_reply(self) -> Iterator[list[float]]:
        """Another person's reply, whose model never pauses. Afterwards the list holds the ms between its frames."""
        person, done, arrivals, gaps = self.server.new_account(), threading.Event(), list[float](), list[float]()

        def reply() -> Iterator[str]:
            while not done.wait(_TOKEN_EVERY_S):
                yield "字"

        def listen() -> None:
            with person.sending(person.create("/threads"), "Go on.") as frames:
                while not frames.until(lambda frames: len(frames.seen) > len(arrivals)).of("run_ended"):
                    arrivals.append(time.perf_counter())

        self.model.will(reply())
        (listener := threading.Thread(target=listen)).start()
        time.sleep(1)
        try:
            yield gaps
            assert listener.is_alive(), "the reply broke off"
        finally:
            done.set()
            listener.join()
        gaps += (1000 * (later - earlier) for earlier, later in pairwise([*arrivals[2:], time.perf_counter()]))


@contextmanager
def open_site(folder: Path | None = None) -> Iterator[Site]:
    """Without a folder it is new, and is removed afterwards."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        with (
            closing(PrivatePostgres(folder)) as postgres,
            Server(folder / "data", postgres.open()) as server,
            closing(ScriptedModel()) as model,
        ):
            site = Site(server, model)
            yield site
            assert not model.faults, model.faults[0]
            site.admin.ok("DELETE", f"/admin/models/{site.model_id}")
