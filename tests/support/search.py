"""What the search index holds."""

from projections import SEARCH
from tests.support.postgres import query


def indexed(url):
    """The passages, and the number of postings. How those are cut into segments depends on the batches."""
    passages = query(url, f"select passage::text from {SEARCH.schema}.passages as passage order by number")
    return passages, query(url, f"select coalesce(sum(size), 0) from {SEARCH.schema}.segments")[0][0]
