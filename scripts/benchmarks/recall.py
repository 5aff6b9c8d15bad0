"""How often knowledge search answers the model-labelled questions beside this file."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

from scripts.benchmarks.figures import Figure
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site
from tests.support.waiting import eventually


def measure(plan: Plan) -> Iterator[Figure]:
    labelled = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    corpus, questions = "".join(labelled["documents"].values()), labelled["questions"]
    assert all(corpus.count(evidence) == 1 for group in questions.values() for evidence in group.values())
    with open_site() as site:
        base = site.user.create("/knowledge-bases", name="Rules")
        for name, text in labelled["documents"].items():
            site.user.ok("POST", f"/knowledge-bases/{base}/documents", files={"file": (name, text.encode())})
        eventually(lambda: _is_done(site, base, "indexed"))
        yield from _recall(site, questions, fused=False)
        if plan.embedding_url:
            profile = {"base_url": plan.embedding_url, "model": plan.embedding_model}
            site.admin.create("/admin/embedding-models", name="Embedding", **profile)
            eventually(lambda: _is_done(site, base, "embedded"))
            yield from _recall(site, questions, fused=True)


def _is_done(site: Site, base: str, step: str) -> bool:
    progress = site.user.ok("GET", f"/knowledge-bases/{base}/progress")
    assert not progress["failed"], "A document could not be indexed. Does the embedding model answer?"
    return not progress["waiting"] and progress[step] == progress["passages"]


def _recall(site: Site, questions: dict[str, dict[str, str]], *, fused: bool) -> Iterator[Figure]:
    """A question is answered if the passage that holds its evidence is among the first five."""

    def is_answered(question: str, evidence: str) -> bool:
        found = site.user.ok("POST", "/knowledge/search", json={"query": question, "limit": 5})
        assert found["fused"] == fused, "The embedding model did not answer."
        return any(evidence in passage["text"] for passage in found["items"])

    groups = {name: [is_answered(*labelled) for labelled in group.items()] for name, group in questions.items()}
    groups["all"] = [hit for hits in groups.values() for hit in hits]
    for name, hits in groups.items():
        shown = f"{sum(hits) / len(hits):.2f} ({sum(hits)} of {len(hits)})"
        yield Figure(f"Recall@5, {'fused' if fused else 'by keywords'}: {name}", shown)
