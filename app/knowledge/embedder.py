"""Turns texts into vectors, through the embedding model that an administrator configured."""

import asyncio
import time
from array import array
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import structlog
from msgspec import Meta, Struct, json

from app.configuration.catalogue import Catalogue
from app.log.keys import Keys
from app.models.failures import ModelFailure
from app.models.gateway import Gateway
from domain.configuration import Item
from domain.events import Code
from domain.knowledge.bases import EmbeddingModel

_PASSAGES_TIMEOUT_S = 120
_QUERY_TIMEOUT_S = 3
_TRIAL_TIMEOUT_S = 30
_REST_S = 15
"""How long searches do without a model that has just failed one."""

log = structlog.get_logger()


class _Entry(Struct):
    embedding: Annotated[list[float], Meta(min_length=1, max_length=8192)]
    index: int = 0


class _Reply(Struct):
    data: list[_Entry]


class Embedding(NamedTuple):
    model: Item[EmbeddingModel]
    method: Code
    """Names all that the vectors of passages depend on."""


class Embedder:
    def __init__(self, catalogue: Catalogue, gateway: Gateway, keys: Keys) -> None:
        self._gateway = gateway
        self._keys = keys
        self._failed: tuple[Embedding | None, float] = None, 0
        self.current = catalogue.derived(
            EmbeddingModel, lambda models: next((self._named(m) for m in models.values() if m.value.enabled), None)
        )

    @property
    def method(self) -> Code | None:
        return embedding.method if (embedding := self.current()) else None

    async def passages(self, embedding: Embedding, texts: Sequence[str]) -> list[bytes]:
        """Raises `ModelFailure`."""
        model, vectors = embedding.model.value, list[bytes]()
        for start in range(0, len(texts), model.batch_size):
            batch = [model.passage_prefix + text for text in texts[start : start + model.batch_size]]
            vectors += await self._ask(model, batch, _PASSAGES_TIMEOUT_S)
        return vectors

    async def query(self, embedding: Embedding, text: str) -> bytes | None:
        """None if the model is down."""
        failed, at = self._failed
        if failed is embedding and time.monotonic() < at + _REST_S:
            return None
        model = embedding.model.value
        try:
            return (await self._ask(model, [model.query_prefix + text], _QUERY_TIMEOUT_S))[0]
        except ModelFailure as failure:
            log.warning("embedding.failed", code=failure.code)
            self._failed = embedding, time.monotonic()
            return None

    async def dimensions(self, model: EmbeddingModel) -> int:
        """Raises `ModelFailure`."""
        return len((await self._ask(model, ["lobster"], _TRIAL_TIMEOUT_S))[0])

    async def _ask(self, model: EmbeddingModel, texts: list[str], timeout_s: float) -> list[bytes]:
        request = json.encode({"model": model.model, "input": texts, "encoding_format": "float"})
        body = await self._gateway.fetch(model.as_profile(), "/embeddings", request, timeout_s)
        try:
            entries = json.decode(body, type=_Reply).data
        except (ValueError, RecursionError):
            entries = []
        if len(entries) != len(texts) or len({len(entry.embedding) for entry in entries}) != 1:
            raise ModelFailure("model.bad_reply", "The address did not answer with one embedding for each text.")
        vectors = []
        for entry in sorted(entries, key=lambda entry: entry.index):
            vectors.append(_quantised(entry.embedding))
            await asyncio.sleep(0)
        return vectors

    def _named(self, item: Item[EmbeddingModel]) -> Embedding:
        # The address counts too, since some servers ignore the model's name.
        what = json.encode([item.id, item.value.base_url, item.value.model, item.value.passage_prefix])
        return Embedding(item, Code(self._keys.id_for("embedding method", what).hex))


def _quantised(vector: list[float]) -> bytes:
    """One signed byte for each dimension. Only the direction matters, so the scale is not kept."""
    largest = max(map(abs, vector)) or 1
    return array("b", [round(value / largest * 127) for value in vector]).tobytes()
