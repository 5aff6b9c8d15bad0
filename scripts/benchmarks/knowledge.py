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
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import click
import uvloop
from aiohttp import web
from msgspec import json

from app.environment import Environment
from app.node import Node, open_node
from domain.events import Code
from domain.identity.users import User
from domain.knowledge.bases import EmbeddingModel, KnowledgeBase, Readers
from domain.knowledge.documents import KEYWORDS, PART_PASSAGES, DocumentRead, PartIndexed
from domain.knowledge.passages import Passage
from projections import knowledge_documents

LABELLED = Path(__file__).with_suffix(".toml")
VOCABULARY = 20_000
CLAUSES = 20_000
CLAUSES_IN_PASSAGE = 10
AT_ONCE = 16
SEARCHES = 200
GOAL_MS = 100

chance = random.Random(0)  # noqa: S311 - the same text every time
zipf = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
CHINESE = ["".join(chance.choices(HAN, k=2)) for _ in range(VOCABULARY)]
ENGLISH = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(VOCABULARY)]


def made_up_clause(chinese: bool) -> str:
    words, space, stop = (CHINESE, "", "。") if chinese else (ENGLISH, " ", ". ")
    return space.join(chance.choices(words, cum_weights=zipf, k=12)) + stop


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
    """A new node, a knowledge base with these documents, and one of its readers."""
    with tempfile.TemporaryDirectory() as folder:
        async with open_node(Environment.read({"LOBSTER_DATA_DIR": folder})) as node:
            user = await node.catalogue.create(uuid4(), User("reader"), None)
            base = await node.catalogue.create(uuid4(), KnowledgeBase("all", readers=Readers(everyone=True)), None)
            for name, text in documents:
                await node.knowledge.documents.add(base, name, text.encode(), None)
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


async def add_embedding_model(node: Node, base_url: str, model: str) -> None:
    await node.catalogue.create(uuid4(), EmbeddingModel(model, base_url, model, batch_size=32), None)


class BulkLoader:
    """Stores what the indexer would. Terms count clause by clause, so each clause of a pool is analysed only once."""

    def __init__(self, node: Node, base_id: UUID, passages: int, dimensions: int) -> None:
        self._documents, self._base = node.knowledge.documents, node.catalogue.all(KnowledgeBase)[base_id]
        self._passages, self._dimensions = passages, dimensions
        self._pools = [[made_up_clause(chinese) for _ in range(CLAUSES)] for chinese in (True, False)]
        self._terms = {clause: node.knowledge.search.keywords.of(clause) for pool in self._pools for clause in pool}
        self._ids: dict[int, UUID] = {}

    async def add(self, number: int) -> None:
        self._ids[number] = await self._documents.add(self._base, f"{number}.md", b"made up", None)
        stream, _ = await self._documents.open(self._ids[number])
        texts = [chance.choices(self._pools[number % 2], k=CLAUSES_IN_PASSAGE) for _ in range(self._passages)]
        part = await self._documents.put_part(stream, [Passage("".join(text)) for text in texts])
        await self._documents.record(stream, DocumentRead((part,), len(texts), 0))
        await self._index(number, KEYWORDS, [b"".join(self._terms[clause] for clause in text) for text in texts])

    async def embed(self, method: Code, number: int) -> None:
        await self._index(number, method, [chance.randbytes(self._dimensions) for _ in range(self._passages)])

    async def _index(self, number: int, method: Code, entries: list[bytes]) -> None:
        stream, _ = await self._documents.open(self._ids[number])
        blob = await self._documents.put_part(stream, entries)
        await self._documents.record(stream, PartIndexed(method, 0, len(entries), blob))


async def load(node: Node, documents: int, store: Callable[[int], Awaitable[None]]) -> None:
    started = time.perf_counter()
    for first in range(0, documents, AT_ONCE):
        await asyncio.gather(*map(store, range(documents)[first : first + AT_ONCE]))
    await node.knowledge.index.follow()
    stored, cpu = time.perf_counter(), time.process_time()
    await node.knowledge.index.warm()
    click.echo(
        f"Stored in {stored - started:.0f} s; "
        f"opened in {time.perf_counter() - stored:.1f} s, with {time.process_time() - cpu:.1f} s of CPU."
    )


async def time_searches(node: Node, user_id: UUID, label: str) -> float:
    wall, cpu = [], []
    for number in range(SEARCHES):
        question = made_up_clause(chinese=number % 2 == 0)
        started, used = time.perf_counter(), time.process_time()
        findings = await node.knowledge.search.find(user_id, question, 6)
        wall.append((time.perf_counter() - started) * 1000)
        cpu.append((time.process_time() - used) * 1000)
        assert len(findings.items) == 6 and findings.fused == (label == "fused")
    p95, cpu_p95 = (statistics.quantiles(times, n=20)[-1] for times in (wall, cpu))
    click.echo(
        f"{label:8} p50 {statistics.median(wall):.0f} ms, p95 {p95:.0f} ms, node CPU p95 {cpu_p95:.0f} ms; "
        f"the index holds {node.knowledge.index.opened.currsize / 2**20:.0f} MB."
    )
    return p95


async def measure_speed(documents: int, passages: int, dimensions: int) -> float:
    async with filled([]) as (node, base_id, user_id), random_embeddings(dimensions) as url:
        loader = BulkLoader(node, base_id, passages, dimensions)
        await load(node, documents, loader.add)
        keywords = await time_searches(node, user_id, "keyword")
        await add_embedding_model(node, url, "random")
        assert node.knowledge.embedder.method
        await load(node, documents, partial(loader.embed, node.knowledge.embedder.method))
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
        await finish_indexing(node, base_id)
        await report_recall(node, user_id, labelled["questions"], "keyword")
        if base_url:
            await add_embedding_model(node, base_url, model)
            await finish_indexing(node, base_id)
            await report_recall(node, user_id, labelled["questions"], "fused")


main = click.Group(help=__doc__)


@main.command()
@click.option("--documents", default=1000, show_default=True)
@click.option(
    "--passages", type=click.IntRange(1, PART_PASSAGES), default=100, show_default=True, help="In each document."
)
@click.option("--dimensions", default=384, show_default=True)
def speed(documents: int, passages: int, dimensions: int) -> None:
    """Times questions over made-up text, half Chinese, whose words are as unevenly common as real ones."""
    if uvloop.run(measure_speed(documents, passages, dimensions)) > GOAL_MS:
        raise click.ClickException(f"The goal of {GOAL_MS} ms at p95 is missed.")


@main.command()
@click.option("--base-url", help="Of an OpenAI-compatible embedding server. Without it, only keywords are measured.")
@click.option("--model", default="embedding")
def recall(base_url: str | None, model: str) -> None:
    """Measures recall@5 on the model-labelled questions beside this script."""
    asyncio.run(measure_recall(tomllib.loads(LABELLED.read_text(encoding="utf-8")), base_url, model))


if __name__ == "__main__":
    main()
