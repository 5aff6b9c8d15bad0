"""One sync. A copy is removed only if a listing that succeeded shows its file to be gone, or once it is replaced."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from uuid import UUID

import structlog

from app.content.reading import MAX_FILE_BYTES
from app.knowledge.documents import Documents
from app.oa.webdav import Entry, WebDav, connect
from domain.configuration import Item
from domain.errors import Conflict, Forbidden, NotFound, Refusal, TooLarge
from domain.knowledge.bases import MAX_DOCUMENTS, KnowledgeBase
from domain.knowledge.documents import Source
from domain.knowledge.sync import Skipped
from domain.oa.paths import name_of

_MAX_ENTRIES = 2 * MAX_DOCUMENTS
_MAX_DEPTH = 32
_MAX_REPORTED = 50
_ENDS_THE_SYNC = ("oa.unreachable", "oa.bad_account", "knowledge_base.full", "blob.unwritable")
_HIDDEN = (".", "~$")
"""Office keeps a file whose name begins with `~$` beside each one that is open."""

log = structlog.get_logger()


class Mirror:
    def __init__(self, documents: Documents, base: Item[KnowledgeBase], still_wanted: Callable[[], bool]) -> None:
        self._documents = documents
        self._base = base
        self._still_wanted = still_wanted
        self.added = self.removed = 0
        self.skipped: list[Skipped] = []

    async def update(self, copies: Mapping[UUID, Source]) -> str:
        """Returns why it stopped early, if it did."""
        base = self._base.value
        assert base.folder_url
        try:
            account = (base.folder_username, base.folder_password or "", base.ca_certificate)
            async with connect(base.folder_url, *account) as folder:
                await self._update(folder, copies)
        except Refusal as refusal:
            return refusal.message
        except Exception:  # or it would be tried again every second
            log.exception("sync.failed", base_id=self._base.id)
            return "The sync failed unexpectedly. The server's log has the place."
        return ""

    async def _update(self, folder: WebDav, copies: Mapping[UUID, Source]) -> None:
        files, unlisted = await self._list(folder)
        held: dict[str, dict[UUID, str]] = defaultdict(dict)
        for document_id, source in copies.items():
            if source.path in files or source.path.startswith(unlisted):
                held[source.path][document_id] = source.etag
            else:
                await self._remove(document_id)
        for path, entry in files.items():
            source = Source(path, entry.etag or f"{entry.modified} {entry.size}")
            current = next((id for id, etag in held[path].items() if etag == source.etag), None)
            if current or await self._copy(folder, entry, source):
                for document_id in held[path].keys() - {current}:
                    await self._remove(document_id)

    async def _list(self, folder: WebDav) -> tuple[dict[str, Entry], tuple[str, ...]]:
        """The files, and the folders that could not be looked into."""
        files, unlisted = {}, []
        waiting, seen = deque(await folder.children("")), 0
        while waiting:
            entry, seen = waiting.popleft(), seen + 1
            if seen > _MAX_ENTRIES or entry.path.count("/") >= _MAX_DEPTH:
                raise TooLarge("sync.too_large", f"A folder can have {_MAX_ENTRIES:,} entries and {_MAX_DEPTH} levels.")
            if name_of(entry.path).startswith(_HIDDEN):
                continue
            if not entry.is_folder:
                files[entry.path] = entry
                continue
            try:
                waiting += await folder.children(entry.path)
            except (Forbidden, NotFound) as refusal:
                unlisted.append(entry.path + "/")
                self._skip(entry, refusal)
        return files, tuple(unlisted)

    async def _copy(self, folder: WebDav, entry: Entry, source: Source) -> bool:
        self._check_wanted()
        try:
            if entry.size > MAX_FILE_BYTES:
                raise TooLarge("file.too_large", f"The file is larger than {MAX_FILE_BYTES >> 20} MB.")
            data, _ = await folder.read(entry.path)
            await self._documents.add(self._base, entry.path, data, None, source)
        except Refusal as refusal:
            if refusal.code in _ENDS_THE_SYNC:
                raise
            self._skip(entry, refusal)
            return False
        self.added += 1
        return True

    async def _remove(self, document_id: UUID) -> None:
        self._check_wanted()
        await self._documents.delete(document_id, None)
        self.removed += 1

    def _check_wanted(self) -> None:
        if not self._still_wanted():
            raise Conflict("sync.superseded", "The knowledge base was changed meanwhile.")

    def _skip(self, entry: Entry, refusal: Refusal) -> None:
        if len(self.skipped) < _MAX_REPORTED:
            self.skipped.append(Skipped(entry.path, refusal.message))
