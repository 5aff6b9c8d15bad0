"""Events are read in pages, bounded by count and by size, so that no stream holds up the event loop or fills memory.

A page is asked for as a range of versions or positions. Given `limit` instead, PostgreSQL may sort the whole rest of a
stream for every page. Only tampering leaves gaps, but an auditor must then still see the rest. So a short page does not
mean the end, and a reader leaps over a gap, which may be of any width.
"""

from collections.abc import Sequence

import asyncpg

PAGE = 500
PAGE_BYTES = 1 << 20


def page_sql(order: str, columns: str, condition: str, size: int = PAGE_BYTES) -> str:
    """The events whose `order` is above `$1` and at most `$2`, up to the one that takes them to `size`.

    A row has `order`, then `columns`, which include `state`, and then `bytes`: the page's size up to and with it.
    """
    return f"""select * from (
        select {order}, {columns}, sum(octet_length(state)) over (order by {order} rows unbounded preceding) as bytes
        from events where {order} > $1 and {order} <= $2 and {condition}
    ) as page where bytes - octet_length(state) < {size} order by {order}"""  # noqa: S608 - no outside text is in it


def end_of(page: Sequence[asyncpg.Record], asked: int, size: int = PAGE_BYTES) -> int:
    """How far a page reaches: as far as was asked, unless its size cut it short."""
    reached: int = page[-1][0] if page and page[-1]["bytes"] >= size else asked
    return reached
