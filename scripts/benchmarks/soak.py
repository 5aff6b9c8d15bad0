"""Twenty minutes of light, mixed work. Each thread is erased after a while, so that caches do not count as growth."""

import statistics
import time
from collections import deque
from collections.abc import Iterator

from scripts.benchmarks.figures import Figure, at_most, noted
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site
from scripts.benchmarks.text import ENGLISH, message, paragraphs, tokens
from tests.support.model import use

_SECONDS, _PAUSE_S, _KEPT_THREADS = 1200, 0.5, 100


def measure(plan: Plan) -> Iterator[Figure]:
    with open_site() as site:
        end, threads, sizes = time.monotonic() + plan.sized(_SECONDS), deque[str](), list[float]()
        while time.monotonic() < end or len(sizes) < 4:
            threads.append(_visit(site))
            if len(threads) > _KEPT_THREADS:
                site.admin.ok("POST", f"/admin/threads/{threads.popleft()}/erase", json={"reason": "It is old."})
            sizes.append(site.megabytes())
            time.sleep(_PAUSE_S)
        quarter = len(sizes) // 4
        settled, last = statistics.median(sizes[quarter : 2 * quarter]), statistics.median(sizes[-quarter:])
        yield noted(f"Memory after {len(sizes):,} threads in {plan.sized(_SECONDS) / 60:.0f} minutes", last, "MB")
        yield at_most("Its growth from the second quarter of that time to the last", 100 * (last / settled - 1), 3, "%")


def _visit(site: Site) -> str:
    thread: str = site.user.create("/threads")
    site.user.upload(thread, "notes.md", paragraphs(20).encode())
    with site.user.following(thread) as frames:
        site.turn(thread, message(), tokens(200), [use("read_file", name="notes.md")])
        site.turn(thread, message(), tokens(200, chinese=True), [use("write_file", name="a.md", content=message())])
        frames.until_runs_end(2)
    assert len(site.user.transcript(thread)) == 8
    assert site.user.ok("GET", "/threads", params={"q": ENGLISH[0]})["items"]
    assert site.auditor.all(f"/audit/threads/{thread}/events")
    return thread
