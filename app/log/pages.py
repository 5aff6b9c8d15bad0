"""Events are read in pages, bounded by count and by size, so that no stream holds up the event loop or fills memory."""

PAGE = 500
PAGE_BYTES = 1 << 20


def page_sql(columns: str, condition: str, order: str, scale: int = 1) -> str:
    """A page of events, which ends with the one that takes it to its size.

    `columns` includes `state` and `order`. Each row also has `bytes`, the size of the page up to and with it.
    """
    return f"""select * from (
        select {columns}, sum(octet_length(state)) over (order by {order} rows unbounded preceding) as bytes
        from events where {condition} order by {order} limit {scale * PAGE}
    ) as page where bytes - octet_length(state) < {scale * PAGE_BYTES} order by {order}"""  # noqa: S608 - no outside text


def is_full(events: int, size: int, scale: int = 1) -> bool:
    """Whether more may follow a page."""
    return events == scale * PAGE or size >= scale * PAGE_BYTES
