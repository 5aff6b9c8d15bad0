"""Starting on, verifying, rebuilding and replaying the log of the large organisation."""

import gc
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

import psutil
import uvloop

from app.log.repository import Repository
from domain.models.charges import Payer
from domain.thread.evolve import evolve
from scripts.benchmarks.conversations import Conversation
from scripts.benchmarks.figures import Figure, at_least, at_most, ms_of, noted
from scripts.benchmarks.organisation import open_organisation
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site

_REPLAYED_EVENTS = 1000
_SETTLE_S = 3
"""For what the server does just after its start."""


def measure(plan: Plan) -> Iterator[Figure]:
    with open_organisation(plan) as (site, landmarks):
        events = site.sql("select max(notification_id) from events")
        ready = statistics.median(site.restart() for _ in range(3))
        yield at_most(f"Ready on {events:,} events, with 50,000 accounts and 5,000 agents", ready, 2, "s")
        time.sleep(_SETTLE_S)
        replay = uvloop.run(_replay_ms(site, landmarks.user_id, landmarks.model_id))
        yield at_most(f"Reading and folding {_REPLAYED_EVENTS:,} events that are in no cache", replay, 15, "ms")
        for command, goal in ("verify", 50_000), ("rebuild --only views", 15_000), ("rebuild", 15_000):
            seconds, megabytes, slowest_ms = _watch(site, command)
            yield at_least(f"`lobster {command}`", events / seconds, goal, "events/s")
            yield noted("Its largest process", megabytes, "MB")
            yield noted("The server's slowest list of threads meanwhile", slowest_ms, "ms")
        site.sql("vacuum analyze")  # or a kept database would leave that to the next benchmark


async def _replay_ms(site: Site, user_id: UUID, model_id: UUID) -> float:
    conversation, times = Conversation(Payer(user_id), model_id, datetime.now(UTC)), []
    while len(conversation.events) < _REPLAYED_EVENTS:
        conversation.add_run(with_tool=True)
    async with site.node() as node:
        thread_id = await conversation.store(node)
        gc.freeze()  # as a server does
        gc.set_threshold(50_000)
        for _ in range(21):
            began = time.perf_counter()
            stream = await Repository(node.log, evolve, megabytes=16).fresh(thread_id)
            times.append(1000 * (time.perf_counter() - began))
            assert stream.head.version == len(conversation.events)
    return statistics.median(times)


def _watch(site: Site, command: str) -> tuple[float, float, float]:
    """Runs the command. Returns its seconds, its largest process in MB, and the server's slowest answer in ms."""
    others, largest, slowest = set(psutil.Process().children(recursive=True)), 0, 0.0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(ms_of, site.lobster, *command.split())
        while not running.done():
            slowest = max(slowest, ms_of(site.user.ok, "GET", "/threads"))
            for process in set(psutil.Process().children(recursive=True)) - others:
                with suppress(psutil.NoSuchProcess):
                    largest = max(largest, process.memory_info().rss)
            time.sleep(0.5)
        return running.result() / 1000, largest / 1e6, slowest
