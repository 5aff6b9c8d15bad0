"""Each person's threads, the most recently used first."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.events import Record, StreamErased
from domain.thread import events as e
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

TABLE = Table(
    "threads",
    key=["id"],
    columns={
        "id": "uuid",
        "owner_id": "uuid",
        "title_version": "bigint",
        "deleted": "boolean",
        "updated_at": "timestamptz",
        "position": "bigint",
    },
    indexes=["(owner_id, position) where not deleted"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    id, version = record.originator_id, record.originator_version
    match event := record.event:
        case e.ThreadCreated():
            yield TABLE.row(id=id, owner_id=event.owner_id, title_version=version, deleted=False)
            yield TABLE.row(id=id, updated_at=record.at, position=position)
        case e.RunStarted():
            yield TABLE.row(id=id, updated_at=record.at, position=position)
        case e.ThreadRenamed():
            yield TABLE.row(id=id, title_version=version)
        case e.ThreadDeleted() | StreamErased():
            yield TABLE.row(id=id, deleted=True)


async def of_owner(pool: Pool, owner_id: UUID, window: Window) -> Page[asyncpg.Record]:
    sql = """select id, title_version, updated_at, position as cursor from threads
        where owner_id = $1 and not deleted and position < $2 order by position desc"""
    return await fetch_page(pool, sql, window, owner_id, window.before)
