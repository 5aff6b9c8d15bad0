"""The parts of knowledge bases, put together for a node."""

from app.configuration.catalogue import Catalogue
from app.content.blobs import Blobs
from app.content.reading import Reader
from app.erasure.custody import Custodian
from app.knowledge.bases import Bases
from app.knowledge.documents import Documents
from app.knowledge.embedder import Embedder
from app.knowledge.index import Index
from app.knowledge.indexer import Indexer
from app.knowledge.keywords import Keywords
from app.knowledge.search import KnowledgeSearch
from app.knowledge.sync import FolderSync
from app.log.audit import Audit
from app.log.log import Log
from app.models.gateway import Gateway
from app.tasks import Tasks
from app.views.projector import Projector


class Knowledge:
    def __init__(
        self,
        url: str,
        log: Log,
        views: Projector,
        catalogue: Catalogue,
        blobs: Blobs,
        audit: Audit,
        gateway: Gateway,
        reader: Reader,
        custodian: Custodian,
    ) -> None:
        keywords = Keywords(log.keys)
        self.bases = Bases(catalogue)
        self.documents = Documents(log, views, blobs, audit, catalogue, self.bases, custodian)
        self.embedder = Embedder(catalogue, gateway, log.keys)
        self.index = Index(log, views, blobs, self.embedder)
        self.indexer = Indexer(url, views, self.documents, reader, keywords, self.embedder)
        self.search = KnowledgeSearch(catalogue, views, self.bases, self.documents, self.index, keywords, self.embedder)
        self.sync = FolderSync(url, log, views, catalogue, self.documents)
        self._log = log
        self._catalogue = catalogue

    def start(self, tasks: Tasks) -> None:
        tasks.every(1, self._log.on_news(self._follow))
        tasks.every(2, self.index.warm)
        tasks.every(1, self._log.on_news(self.indexer.index_keywords), or_at=self.documents.arrived)
        tasks.every(1, self.indexer.embed, or_at=self.indexer.keywords_indexed)
        tasks.every(1, self.sync.run_due)
        tasks.every(60, self.documents.delete_strays)

    async def _follow(self) -> None:
        await self._catalogue.settle()
        await self.index.follow()
