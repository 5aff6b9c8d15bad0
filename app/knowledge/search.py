"""Finds the passages that answer a question, and opens the one that a citation names."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from app.configuration.catalogue import Catalogue
from app.knowledge.bases import Bases
from app.knowledge.documents import Documents
from app.knowledge.embedder import Embedder
from app.knowledge.index import Hit, Index
from app.knowledge.keywords import Keywords
from app.views.projector import Projector
from domain.agents.agent import Agent
from domain.configuration import Item
from domain.errors import NotFound, TooLarge, Unavailable
from domain.identity.users import User
from domain.knowledge.documents import PART_PASSAGES, Document
from domain.knowledge.passages import Mark, Passage
from projections import knowledge_documents

MAX_QUESTION_CHARACTERS = 500
MAX_RESULTS = 20

_CANDIDATES = 30
_RANK_OFFSET = 10
"""Lower than the customary 60, so that the best passage in another language, which no keyword finds, still counts."""


class Found(NamedTuple):
    hit: Hit
    document: Document
    passage: Passage

    @property
    def mark(self) -> str:
        return str(Mark.of(*self.hit))


class Findings(NamedTuple):
    items: list[Found]
    fused: bool
    """Whether embeddings took part."""


@dataclass(frozen=True)
class KnowledgeSearch:
    catalogue: Catalogue
    views: Projector
    bases: Bases
    documents: Documents
    index: Index
    keywords: Keywords
    embedder: Embedder

    def has_any(self, user: Item[User], agent: Item[Agent] | None) -> bool:
        """Whether there is anything to search. It makes no query."""
        return self.index.covers(self.bases.readable(user, agent))

    async def find(
        self, user_id: UUID, question: str, count: int, agent: Item[Agent] | None = None, only: UUID | None = None
    ) -> Findings:
        if len(question) > MAX_QUESTION_CHARACTERS:
            raise TooLarge("search.too_long", f"A question can have at most {MAX_QUESTION_CHARACTERS} characters.")
        base_ids = [id for id in await self._readable(user_id, agent) if only in (None, id)]
        await self.index.follow()
        by_keywords, by_meaning = await asyncio.gather(
            self.index.by_keywords(base_ids, self.keywords.of(question), _CANDIDATES),
            self._by_meaning(base_ids, question),
        )
        found = await asyncio.gather(*map(self._open_if_there, _fused([by_meaning, by_keywords])[:count]))
        return Findings([one for one in found if one], fused=bool(by_meaning))

    async def cited(self, user_id: UUID, mark: Mark) -> Found:
        """One that was deleted, or that the person may no longer read, looks like one that never was."""
        with suppress(NotFound):
            if document_id := await knowledge_documents.between(await self.views.settled(), *mark.ids):
                found = await self._open(Hit(document_id, mark.number))
                if found.document.base_id in await self._readable(user_id):
                    return found
        raise NotFound("passage")

    async def _readable(self, user_id: UUID, agent: Item[Agent] | None = None) -> Collection[UUID]:
        """As of now, since a run may outlast a person's access."""
        user, _ = await asyncio.gather(self.catalogue.get(User, user_id, fresh=True), self.catalogue.refresh())
        return self.bases.readable(user, agent) if user and user.value.enabled else ()

    async def _by_meaning(self, base_ids: Collection[UUID], question: str) -> list[Hit]:
        embedding = self.embedder.current()
        if not (embedding and question.strip() and self.index.covers(base_ids, embedding.method)):
            return []
        vector = await self.embedder.query(embedding, question)
        return await self.index.by_vector(base_ids, embedding.method, vector, _CANDIDATES) if vector else []

    async def _open_if_there(self, hit: Hit) -> Found | None:
        with suppress(NotFound, Unavailable):  # its key or its files have just gone
            return await self._open(hit)
        return None

    async def _open(self, hit: Hit) -> Found:
        stream, document = await self.documents.open(hit.document_id)
        if hit.number > document.passages:
            raise NotFound("passage")
        part, row = divmod(hit.number - 1, PART_PASSAGES)
        return Found(hit, document, (await self.documents.part(stream, part))[row])


def _fused(rankings: Sequence[Sequence[Hit]]) -> list[Hit]:
    """Reciprocal rank fusion."""
    scores: dict[Hit, float] = defaultdict(float)
    for ranking in rankings:
        for rank, hit in enumerate(ranking, 1):
            scores[hit] += 1 / (_RANK_OFFSET + rank)
    return sorted(scores, key=scores.__getitem__, reverse=True)
