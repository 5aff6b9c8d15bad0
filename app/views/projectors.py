"""The projector of each projection."""

from app.log.keys import Keys
from app.search.indexer import Indexer
from app.views.feed import ClearWriter
from app.views.projector import Projector
from projections import VIEWS
from projections.tables import Pool


def projectors(url: str, pool: Pool, keys: Keys) -> tuple[Projector, Projector]:
    """That of the views, and that of the search index."""
    return Projector(url, pool, ClearWriter(VIEWS)), Projector(url, pool, Indexer(keys))
