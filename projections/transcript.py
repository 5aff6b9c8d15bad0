"""Which events of a thread are messages."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.thread.transcript import MESSAGE_EVENTS, message_id_of
from projections.tables import LAST, Page, Pool, Row, Table, Window, fetch_page

EVENTS = MESSAGE_EVENTS
TABLE = Table(
    "messages", key=["thread_id", "version"], columns={"thread_id": "uuid", "version": "bigint", "id": "uuid"}
)

_SHOWN = """select version from messages where thread_id = $1 and version <= $2 and not exists (
    select from rewinds where rewinds.thread_id = $1 and rewinds.version <= $2
        and messages.version between to_version + 1 and rewinds.version
)"""


def project(record: Record, position: int) -> Iterator[Row]:
    if message_id := message_id_of(record.event):
        yield TABLE.row(thread_id=record.originator_id, version=record.originator_version, id=message_id)


async def versions(
    pool: Pool, thread_id: UUID, window: Window, *, at_version: int, newest_first: bool, drafting: bool
) -> Page[asyncpg.Record]:
    """The versions of the messages as of `at_version`. A message in progress counts as the one after it."""
    beyond, order, edge = ("<", "desc", window.before) if newest_first else (">", "", window.after)
    sql = f"""({_SHOWN} and version {beyond} $4 order by version {order} limit $5)
        union all select $2 + 1 where $3 and $2 + 1 {beyond} $4"""
    sql = f"select cursor from ({sql}) as transcript (cursor) order by cursor {order}"  # noqa: S608
    return await fetch_page(pool, sql, window, thread_id, at_version, drafting, edge)


async def version_of(pool: Pool, thread_id: UUID, message_id: UUID) -> int | None:
    """None also if an edit has taken the message back."""
    version: int | None = await pool.fetchval(f"{_SHOWN} and id = $3", thread_id, LAST, message_id)
    return version
