"""Long threads: what they store, their first turn after a restart, and how much of each request is the last one."""

import json
import os
import statistics
from collections.abc import Iterator
from hashlib import sha256
from itertools import pairwise

from domain.models.tokens import USUAL_DENSITY
from scripts.benchmarks.figures import Figure, at_least, at_most, median_ms, ms_of, noted
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site
from scripts.benchmarks.text import paragraphs, prose, tokens
from tests.support.model import use

_TURNS, _REPRODUCED, _MIXED_TURNS = 200, 50, 50


def measure(plan: Plan) -> Iterator[Figure]:
    with open_site() as site:
        turns = plan.sized(_TURNS)
        _store(site, 3)  # the first rows of each table take whole pages
        _, short = _store(site, turns)
        yield at_most(f"Storage for {turns} short turns", short / 1e6, 1.2, "MB")
        thread, long = _store(site, 10 * turns)
        yield at_most(f"Storage for {10 * turns:,}, against that", long / short, 11, "times")

        warm = median_ms(_short_turn, site, thread)
        yield noted("A turn at the end of that thread", warm, "ms")
        added = statistics.median(_after_restart(site, thread) - warm for _ in range(3))
        yield at_most("What a restart adds to its first turn", added, 100, "ms")
        yield noted(
            "The first turn of a new thread after a restart", _after_restart(site, site.user.create("/threads")), "ms"
        )

        yield _repeated_share(site)
        yield _head(site, plan.tokenizer)


def _short_turn(site: Site, thread: str) -> None:
    """About 50 bytes, and a reply of 250."""
    site.turn(thread, prose(7), tokens(36))


def _after_restart(site: Site, thread: str) -> float:
    site.restart()
    return ms_of(_short_turn, site, thread)


def _store(site: Site, turns: int) -> tuple[str, int]:
    """Returns the thread and its bytes. Requests from all along it are produced again, and compared."""
    before, thread, digests = _stored_bytes(site), site.user.create("/threads"), []
    for _ in range(turns):
        _short_turn(site, thread)
        digests.append(sha256(site.model.bodies[0]).digest())
    stored = _stored_bytes(site) - before
    calls = list(zip(site.auditor.all("/audit/calls", thread_id=thread, limit=1000), digests, strict=True))
    for call, digest in calls if turns <= _TURNS else calls[:: -turns // _REPRODUCED]:
        assert sha256(site.auditor.get(f"/audit/calls/{call['id']}/request").content).digest() == digest
    return thread, stored


def _stored_bytes(site: Site) -> int:
    """All tables with their indexes, and all files, once the views have caught up."""
    site.user.ok("GET", "/threads")
    site.user.ok("GET", "/threads?q=any")
    files = sum(path.stat().st_size for path in site.server.data_dir.rglob("*") if path.is_file())
    return files + int(site.sql("select sum(pg_total_relation_size(relid)) from pg_stat_user_tables"))


def _repeated_share(site: Site) -> Figure:
    thread, bodies = site.user.create("/threads"), []
    for number in range(_MIXED_TURNS):
        name, steps = f"{number}.md", [{"text": prose(6)} for _ in range(4)]
        calls = {
            0: use("read_file", name=name),
            3: use("save_memory", text=prose(12)),
            6: use("update_plan", steps=steps),
        }
        if number % 10 == 0:
            site.user.upload(thread, name, paragraphs(20).encode())
        if number % 10 == 8:
            site.user.create("/memories", text=prose(12))
        call = calls.get(number % 10)
        site.turn(thread, prose(20), tokens(100, chinese=number % 2 == 0), [call] if call else [])
        bodies += site.model.bodies
    repeated = sum(len(os.path.commonprefix(pair)) for pair in pairwise(bodies))  # noqa: RUF071 - they are no paths
    work = (
        f"Request bytes that repeat the last request's prefix, in {_MIXED_TURNS} turns with uploads, memory and plans"
    )
    return at_least(work, 100 * repeated / sum(map(len, bodies[1:])), 95, "%")


def _head(site: Site, tokenizer: str | None) -> Figure:
    """The services that bring tools are configured, and never called."""
    site.admin.ok("PATCH", "/admin/document-system", json={"url": site.model.url})
    site.admin.ok("PATCH", "/admin/web-search", json={"url": site.model.url})
    site.admin.create("/admin/knowledge-bases", name="All", readers={"everyone": True})
    _short_turn(site, site.user.create("/threads"))
    [request] = site.model.requests
    head = request["messages"][0]["content"] + json.dumps(request["tools"], ensure_ascii=False, separators=(",", ":"))
    work = f"The system message and {len(request['tools'])} built-in tools, {len(head.encode()):,} bytes"
    if not tokenizer:
        return at_most(f"{work}, at three bytes a token", round(len(head.encode()) * USUAL_DENSITY), 2500, "tokens")
    from tokenizers import Tokenizer

    return at_most(work, len(Tokenizer.from_file(tokenizer).compile().encode(head).ids), 2500, "tokens")
