"""Which events of a thread are messages."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.thread.transcript import is_message
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

TABLE = Table(
    "messages",
    key=["thread_id", "version"],
    columns={"thread_id": "uuid", "version": "bigint", "position": "bigint"},
)


def project(record: Record, position: int) -> Iterator[Row]:
    if is_message(record.event):
        yield TABLE.row(thread_id=record.originator_id, version=record.originator_version, position=position)


async def versions(
    pool: Pool, thread_id: UUID, window: Window, *, at_version: int, newest_first: bool, drafting: bool
) -> Page[asyncpg.Record]:
    """The versions of the messages up to `at_version`. A message in progress counts as the one after it."""
    sql = """select cursor from (
            select version from messages where thread_id = $1 and version <= $2
            union all select $2 + 1 where $3
        ) as transcript (cursor) """
    sql += "where cursor < $4 order by cursor desc" if newest_first else "where cursor > $4 order by cursor"
    edge = window.before if newest_first else window.after
    return await fetch_page(pool, sql, window, thread_id, at_version, drafting, edge)
