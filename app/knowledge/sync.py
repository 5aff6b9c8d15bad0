"""Keeps knowledge bases in step with their folders in the document system, on a schedule and on demand."""

from datetime import UTC, datetime
from uuid import UUID

from app.configuration.catalogue import Catalogue
from app.database.job_lock import job_lock
from app.knowledge.documents import Documents
from app.knowledge.mirror import Mirror
from app.log.log import Log
from app.log.repository import Repository
from app.views.projector import Projector
from domain.configuration import Item
from domain.errors import Conflict
from domain.knowledge.bases import KnowledgeBase
from domain.knowledge.documents import DocumentAdded, Source
from domain.knowledge.sync import SyncEnded, Syncing, SyncRequested, evolve
from projections import knowledge_documents

_AT_ONCE = 4
_PICKED_AT_ONCE = 100


class FolderSync:
    def __init__(self, url: str, log: Log, views: Projector, catalogue: Catalogue, documents: Documents) -> None:
        self._url = url
        self._log = log
        self._views = views
        self._documents = documents
        self._streams = Repository(log, evolve, megabytes=16)
        self._running: set[UUID] = set()
        self.folders = catalogue.derived(
            KnowledgeBase, lambda bases: {id: base for id, base in bases.items() if base.value.folder_url}
        )

    async def state(self, base_id: UUID) -> Syncing:
        return (await self._streams.fresh(self._stream_id(base_id))).state or Syncing()

    async def request(self, base_id: UUID, actor_id: UUID | None) -> Syncing:
        if not ((base := self.folders().get(base_id)) and base.value.enabled):
            raise Conflict("knowledge_base.no_folder", "This knowledge base has no folder to sync, or is disabled.")
        stream = self._streams.handle(self._stream_id(base_id))
        await stream.change(lambda change: change.add(SyncRequested()), actor_id)
        return stream.state or Syncing()

    async def run_due(self) -> None:
        """Each in a task of its own, so that a slow folder delays no other."""
        for base in list(self.folders().values()):
            syncing = (await self._streams.get(self._stream_id(base.id))).state or Syncing()
            if base.id not in self._running and len(self._running) < _AT_ONCE and _is_due(base, syncing):
                self._running.add(base.id)
                self._log.tasks.spawn(self._run(base))

    async def _run(self, base: Item[KnowledgeBase]) -> None:
        try:
            async with job_lock(self._url, f"sync {base.id}") as ours:
                if ours and _is_due(base, syncing := await self.state(base.id)):
                    mirror = Mirror(self._documents, base, lambda: self.folders().get(base.id) == base)
                    failure = await mirror.update(await self._copies(base.id))
                    outcome = (mirror.added, mirror.removed, failure, tuple(mirror.skipped))
                    ended = SyncEnded(syncing.requests, base.version, *outcome)
                    await self._streams.handle(self._stream_id(base.id)).change(lambda change: change.add(ended))
        finally:
            self._running.discard(base.id)

    async def _copies(self, base_id: UUID) -> dict[UUID, Source]:
        ids, copies = await knowledge_documents.synced(await self._views.settled(), base_id), {}
        for start in range(0, len(ids), _PICKED_AT_ONCE):
            firsts = await self._log.pick((id, 1) for id in ids[start : start + _PICKED_AT_ONCE])
            for (id, _), stored in firsts.items():
                if isinstance(added := stored.record.event, DocumentAdded) and added.source:
                    copies[id] = added.source
        return copies

    def _stream_id(self, base_id: UUID) -> UUID:
        return self._log.keys.id_for("knowledge sync", base_id.bytes)


def _is_due(base: Item[KnowledgeBase], syncing: Syncing) -> bool:
    return base.value.enabled and syncing.is_due(base.version, base.value.sync_every_minutes, datetime.now(UTC))
