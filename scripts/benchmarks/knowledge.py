"""Searching 100,000 made-up passages, half Chinese, by keywords and fused with vectors."""

import asyncio
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from uuid import uuid4

import uvloop

from app.node import Node
from domain.knowledge.bases import EmbeddingModel, KnowledgeBase, Readers
from domain.knowledge.documents import KEYWORDS, DocumentRead, PartIndexed
from domain.knowledge.passages import Passage
from scripts.benchmarks.figures import Figure, at_most, ms_of, noted, p95
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site
from scripts.benchmarks.text import dice, prose

_DOCUMENTS, _PASSAGES_EACH, _CLAUSES_EACH, _CLAUSES = 1000, 100, 10, 20_000
_DIMENSIONS, _AT_ONCE, _SEARCHES = 384, 16, 100


def measure(plan: Plan) -> Iterator[Figure]:
    with open_site() as site, _random_embeddings() as url:
        site.server.stop()  # or its indexer would race the loader
        uvloop.run(_load(site, url, plan))
        site.server.start()
        work = f"{plan.sized(_DOCUMENTS) * _PASSAGES_EACH:,} passages"
        yield noted(f"{work}: the first search after a start", ms_of(_search, site, 0, True) / 1000, "s")
        yield noted("The server's memory with their index", site.megabytes(), "MB")
        yield at_most(f"The best six, fused with {_DIMENSIONS} dimensions, p95", _p95(site, fused=True), 100, "ms")
        [model] = site.admin.all("/admin/embedding-models")
        site.admin.ok("POST", f"/admin/embedding-models/{model['id']}/disable")
        yield at_most("By keywords alone, p95", _p95(site, fused=False), 100, "ms")


def _clause(*, chinese: bool) -> str:
    return prose(12, chinese=chinese) + ("。" if chinese else ". ")


def _p95(site: Site, *, fused: bool) -> float:
    return p95([ms_of(_search, site, number, fused) for number in range(_SEARCHES)])


def _search(site: Site, number: int, fused: bool) -> None:
    found = site.user.ok("POST", "/knowledge/search", json={"query": _clause(chinese=number % 2 == 0), "limit": 6})
    assert (len(found["items"]), found["fused"]) == (6, fused)


async def _load(site: Site, embedding_url: str, plan: Plan) -> None:
    """Stores what the indexer would. Terms count clause by clause, so each clause is analysed only once."""

    async def add(node: Node, number: int) -> None:
        documents, method = node.knowledge.documents, node.knowledge.embedder.method
        assert method
        stream, _ = await documents.open(await documents.add(base, f"{number}.md", b"made up", None))
        texts = [dice.choices(pools[number % 2], k=_CLAUSES_EACH) for _ in range(_PASSAGES_EACH)]
        part = await documents.put_part(stream, [Passage("".join(text)) for text in texts])
        await documents.record(stream, DocumentRead((part,), len(texts), 0))
        keywords = [b"".join(terms[clause] for clause in text) for text in texts]
        for kind, entries in (KEYWORDS, keywords), (method, [dice.randbytes(_DIMENSIONS) for _ in texts]):
            await documents.record(
                stream, PartIndexed(kind, 0, len(entries), await documents.put_part(stream, entries))
            )

    async with site.node() as node:
        base = await node.catalogue.create(uuid4(), KnowledgeBase("All", readers=Readers(everyone=True)), None)
        await node.catalogue.create(uuid4(), EmbeddingModel("Random", embedding_url, "random"), None)
        pools = [[_clause(chinese=chinese) for _ in range(plan.sized(_CLAUSES))] for chinese in (True, False)]
        terms = {clause: node.knowledge.search.keywords.of(clause) for pool in pools for clause in pool}
        numbers = range(plan.sized(_DOCUMENTS))
        for first in numbers[::_AT_ONCE]:
            await asyncio.gather(*(add(node, number) for number in numbers[first : first + _AT_ONCE]))


class _Embedding(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        vectors = [{"embedding": [byte - 128 for byte in dice.randbytes(_DIMENSIONS)]} for _ in texts]
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": vectors}).encode())


@contextmanager
def _random_embeddings() -> Iterator[str]:
    """A server that answers at once, so that only Lobster's own time is measured."""
    with HTTPServer(("127.0.0.1", 0), _Embedding) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
