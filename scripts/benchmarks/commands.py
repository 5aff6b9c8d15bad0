"""The commands, beside a running server, on 500 threads and on ten times as many. Times include Python's start."""

import asyncio
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

import uvloop

from domain.models.charges import Payer
from scripts.benchmarks.conversations import Conversation
from scripts.benchmarks.figures import Figure, growth, median_ms, ms_of, noted
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site

_THREADS = 500


def measure(plan: Plan) -> Iterator[Figure]:
    size = plan.sized(_THREADS)
    small, large = _times(size), _times(10 * size)
    yield noted("`lobster --help`", min(small.pop("--help"), large.pop("--help")), "ms")
    yield from (growth(f"`lobster {command}` on {size:,} threads", ms, large[command]) for command, ms in small.items())


def _times(threads: int) -> dict[str, float]:
    with open_site() as site, tempfile.TemporaryDirectory() as folder:
        uvloop.run(_fill(site, threads))
        times = {"--help": median_ms(site.lobster, "--help", times=3)}
        for command in "verify", "rebuild", "doctor":
            times[command] = ms_of(site.lobster, command)
        site.lobster("master-key", "add")
        times["master-key rotate"] = ms_of(site.lobster, "master-key", "rotate")
        times["backup"] = ms_of(site.lobster, "backup", backup := Path(folder, "backup"))
        site.server.stop()
        times["restore"] = ms_of(site.lobster, "restore", backup, "--replace")
        site.server.start()
        assert len(site.server.sign_in(site.user.username).all("/threads", limit=1000)) == threads
        site.admin = site.server.sign_in("admin")
        return times


async def _fill(site: Site, threads: int) -> None:
    terms = Payer(UUID(site.user.id)), UUID(site.model_id), datetime.now(UTC)
    async with site.node() as node:
        for first in range(0, threads, 100):
            batch = [Conversation(*terms).as_it_comes(imported=0) for _ in range(min(100, threads - first))]
            await asyncio.gather(*(conversation.store(node) for conversation in batch))
        for projector in node.projectors:
            await projector.catch_up()
