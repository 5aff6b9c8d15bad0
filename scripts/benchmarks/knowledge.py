"""Measures knowledge bases.

uv run python scripts/benchmarks/knowledge.py speed
uv run python scripts/benchmarks/knowledge.py recall --base-url http://127.0.0.1:8000/v1 --model NAME
"""

import asyncio
import random
import statistics
import string
import tempfile
import time
import tomllib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import click
from aiohttp import web
from msgspec import json

from app.environment import Environment
from app.node import Node, open_node
from domain.knowledge import EmbeddingModel, KnowledgeBase, Readers
from domain.users import User
from projections import knowledge_documents

LABELLED = Path(__file__).with_suffix(".toml")
VOCABULARY = 20_000
SEARCHES = 200
GOAL_MS = 100

chance = random.Random(0)  # noqa: S311 - the same text every time
zipf = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
CHINESE = ["".join(chance.choices(HAN, k=2)) for _ in range(VOCABULARY)]
ENGLISH = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(VOCABULARY)]


def made_up(chinese: bool, clauses: int) -> str:
    words, space, stop = (CHINESE, "", "。") if chinese else (ENGLISH, " ", ". ")
    return "".join(space.join(chance.choices(words, cum_weights=zipf, k=12)) + stop for _ in range(clauses))


@asynccontextmanager
async def random_embeddings(dimensions: int) -> AsyncIterator[str]:
    """A server that answers at once, so that only Lobster's own time is measured."""
    vectors = [json.encode({"embedding": [chance.randint(-99, 99) for _ in range(dimensions)]}) for _ in range(1000)]

    async def answer(request: web.Request) -> web.Response:
        count = len((await request.json())["input"])
        return web.Response(body=b'{"data":[%b]}' % b",".join(chance.choices(vectors, k=count)))

    application = web.Application()
    application.router.add_post("/embeddings", answer)
    await (runner := web.AppRunner(application)).setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


@asynccontextmanager
async def filled(documents: Iterable[tuple[str, str]]) -> AsyncIterator[tuple[Node, UUID, UUID]]:
    """A new node, a knowledge base whose documents are found by keywords, and one of its readers."""
    with tempfile.TemporaryDirectory() as folder:
        async with open_node(Environment.read({"LOBSTER_DATA_DIR": folder})) as node:
            user = await node.catalogue.create(uuid4(), User("reader"), None)
            base = await node.catalogue.create(uuid4(), KnowledgeBase("all", readers=Readers(everyone=True)), None)
            for name, text in documents:
                await node.knowledge.documents.add(base, name, text.encode(), None)
            await finish_indexing(node, base.id)
            yield node, base.id, user.id


async def finish_indexing(node: Node, base_id: UUID) -> None:
    method, started, cpu = node.knowledge.embedder.method, time.perf_counter(), time.process_time()
    while True:
        await (node.knowledge.indexer.embed() if method else node.knowledge.indexer.index_keywords())
        totals = await knowledge_documents.totals(await node.views.settled(), base_id, method)
        if totals["failed"]:
            raise click.ClickException("A document could not be indexed. Does the embedding model answer?")
        if not totals["waiting"] and totals["embedded" if method else "indexed"] == totals["passages"]:
            break
    click.echo(
        f"{'Embedded' if method else 'Indexed'} {totals['passages']:,} passages "
        f"in {time.perf_counter() - started:.0f} s, with {time.process_time() - cpu:.0f} s of CPU."
    )


async def embed_with(node: Node, base_id: UUID, base_url: str, model: str) -> None:
    await node.catalogue.create(uuid4(), EmbeddingModel(model, base_url, model, batch_size=32), None)
    await finish_indexing(node, base_id)


async def time_searches(node: Node, user_id: UUID, label: str) -> float:
    wall, cpu = [], []
    for number in range(SEARCHES + 1):
        question = made_up(chinese=number % 2 == 0, clauses=1)
        started, used = time.perf_counter(), time.process_time()
        findings = await node.knowledge.search.find(user_id, question, 6)
        wall.append((time.perf_counter() - started) * 1000)
        cpu.append((time.process_time() - used) * 1000)
        assert len(findings.items) == 6 and findings.fused == (label == "fused")
    p95, cpu_p95 = (statistics.quantiles(times[1:], n=20)[-1] for times in (wall, cpu))
    click.echo(
        f"{label:8} p50 {statistics.median(wall):.0f} ms, p95 {p95:.0f} ms, node CPU p95 {cpu_p95:.0f} ms; "
        f"the first took {wall[0] / 1000:.1f} s; the index holds {node.knowledge.index.opened.currsize / 2**20:.0f} MB."
    )
    return p95


async def measure_speed(documents: int, passages: int, dimensions: int) -> float:
    texts = (
        (f"{number}.md", "".join(f"# {n}\n{made_up(number % 2 == 0, 10)}\n" for n in range(passages)))
        for number in range(documents)
    )
    async with filled(texts) as (node, base_id, user_id), random_embeddings(dimensions) as url:
        keywords = await time_searches(node, user_id, "keyword")
        await embed_with(node, base_id, url, "random")
        return max(keywords, await time_searches(node, user_id, "fused"))


async def report_recall(node: Node, user_id: UUID, questions: dict[str, dict[str, str]], label: str) -> None:
    """A question is answered if the passage that holds its evidence is among the first five."""
    answered = defaultdict(list)
    for group, labelled in questions.items():
        for question, evidence in labelled.items():
            findings = await node.knowledge.search.find(user_id, question, 5)
            assert findings.fused == (label == "fused"), "the embedding model did not answer"
            answered[group].append(any(evidence in found.passage.text for found in findings.items))
    answered["all"] = [hit for hits in answered.values() for hit in hits]
    for group, hits in answered.items():
        click.echo(f"{label:8} {group:20} recall@5 {statistics.mean(hits):.2f} ({sum(hits)} of {len(hits)})")


async def measure_recall(labelled: dict[str, dict[str, Any]], base_url: str | None, model: str) -> None:
    corpus = "".join(labelled["documents"].values())
    for evidence in (evidence for group in labelled["questions"].values() for evidence in group.values()):
        assert corpus.count(evidence) == 1, evidence
    async with filled(labelled["documents"].items()) as (node, base_id, user_id):
        await report_recall(node, user_id, labelled["questions"], "keyword")
        if base_url:
            await embed_with(node, base_id, base_url, model)
            await report_recall(node, user_id, labelled["questions"], "fused")


main = click.Group(help=__doc__)


@main.command()
@click.option("--documents", default=1000, show_default=True)
@click.option("--passages", default=100, show_default=True, help="In each document.")
@click.option("--dimensions", default=384, show_default=True)
def speed(documents: int, passages: int, dimensions: int) -> None:
    """Times questions over made-up text, half Chinese, whose words are as unevenly common as real ones."""
    if asyncio.run(measure_speed(documents, passages, dimensions)) > GOAL_MS:
        raise click.ClickException(f"The goal of {GOAL_MS} ms at p95 is missed.")


@main.command()
@click.option("--base-url", help="Of an OpenAI-compatible embedding server. Without it, only keywords are measured.")
@click.option("--model", default="embedding")
def recall(base_url: str | None, model: str) -> None:
    """Measures recall@5 on the model-labelled questions beside this script."""
    asyncio.run(measure_recall(tomllib.loads(LABELLED.read_text(encoding="utf-8")), base_url, model))


if __name__ == "__main__":
    main()
