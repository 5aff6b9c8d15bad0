"""Searching the large organisation. One person's 200,000 messages are the worst case for a person's search."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

from scripts.benchmarks.figures import Figure, at_most, ms_of, p95
from scripts.benchmarks.organisation import open_organisation
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.text import CHINESE, ENGLISH

_SEARCHES = 20
_QUERIES = {
    "the commonest words": [*ENGLISH[:3], *CHINESE[:3]],
    "one Chinese character": [word[0] for word in CHINESE[:20]],
    "three very common words": [" ".join(ENGLISH[:3]), " ".join(CHINESE[:3])],
    "a phrase of very common words": [CHINESE[0] + CHINESE[1], CHINESE[1] + CHINESE[0]],
    "words in about 1% of messages": [*ENGLISH[120:220:10], *CHINESE[120:220:10]],
    "rare words": [*ENGLISH[-10:], *CHINESE[-10:]],
    "a common and a rare word": [f"{ENGLISH[0]} {word}" for word in ENGLISH[-20:]],
    "an absent word": ["zanzibarquokka"],
}
_PATIENCE_MS = 3000


def measure(plan: Plan) -> Iterator[Figure]:
    with open_organisation(plan) as (site, landmarks):
        searchers = {
            "One person's 200,000 messages": (50, site.user, "/threads", {}),
            "An auditor, in those messages": (100, site.auditor, "/audit/threads", {"user_id": site.user.id}),
            "An auditor, in a usual person's": (
                100,
                site.auditor,
                "/audit/threads",
                {"user_id": str(landmarks.user_id)},
            ),
            "An auditor, in everyone's": (100, site.auditor, "/audit/threads", {}),
        }
        for who, (goal, client, path, filters) in searchers.items():
            found = _search(client, path, filters, ENGLISH[0])
            assert found, "the commonest word was not found"
            times = {kind: _time(client, path, filters, texts) for kind, texts in _QUERIES.items()}
            slowest = max(times, key=times.__getitem__)
            yield at_most(f"{who}: p95 for {slowest}, the slowest of {len(times)} kinds", times[slowest], goal, "ms")


def _time(client: Any, path: str, filters: dict[str, str], texts: list[str]) -> float:
    times = list[float]()
    for text in islice(cycle(texts), _SEARCHES):
        if sum(times) < _PATIENCE_MS:
            times.append(ms_of(_search, client, path, filters, text))
    return p95(times)


def _search(client: Any, path: str, filters: dict[str, str], text: str) -> int:
    found = client.ok("GET", path, params=filters | {"q": text})["items"]
    for thread in found:
        snippet = thread.get("match", thread)["snippet"]
        assert any(word in snippet for word in text.split()), (text, snippet)
    return len(found)
