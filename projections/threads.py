"""Each person's threads, the most recently used first."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.events import Record, StreamErased
from domain.thread import events as e
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

EVENTS = (e.ThreadCreated, e.RunStarted, e.ForkCompleted, e.ThreadFiled, e.ThreadRenamed, e.ThreadDeleted, StreamErased)
TABLE = Table(
    "threads",
    key=["id"],
    columns={
        "id": "uuid",
        "owner_id": "uuid",
        "title_version": "bigint",
        "deleted": "boolean",
        "pinned": "boolean",
        "favourite": "boolean",
        "archived": "boolean",
        "updated_at": "timestamptz",
        "position": "bigint",
    },
    indexes=["(owner_id, position) where not deleted"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    id, version = record.originator_id, record.originator_version
    match event := record.event:
        case e.ThreadCreated():
            yield TABLE.row(
                id=id,
                owner_id=event.owner_id,
                title_version=version,
                deleted=bool(event.forked_from),
                pinned=False,
                favourite=False,
                archived=False,
                updated_at=record.at,
                position=position,
            )
        case e.RunStarted():
            yield TABLE.row(id=id, updated_at=record.at, position=position)
        case e.ForkCompleted():
            yield TABLE.row(id=id, deleted=False)
        case e.ThreadFiled():
            yield TABLE.row(id=id, pinned=event.pinned, favourite=event.favourite, archived=event.archived)
        case e.ThreadRenamed():
            yield TABLE.row(id=id, title_version=version)
        case e.ThreadDeleted() | StreamErased():
            yield TABLE.row(id=id, deleted=True)


async def of_owner(
    pool: Pool,
    owner_id: UUID,
    window: Window,
    *,
    pinned: bool | None = None,
    favourite: bool | None = None,
    archived: bool | None = None,
) -> Page[asyncpg.Record]:
    """A filter that is None lets all through."""
    sql = """select *, position as cursor from threads
        where owner_id = $1 and not deleted and position < $2
            and coalesce(pinned = $3, true) and coalesce(favourite = $4, true) and coalesce(archived = $5, true)
        order by position desc"""
    return await fetch_page(pool, sql, window, owner_id, window.before, pinned, favourite, archived)


async def with_ids(pool: Pool, thread_ids: list[UUID]) -> list[asyncpg.Record]:
    """In the order of the ids."""
    sql = """select threads.* from unnest($1::uuid[]) with ordinality as wanted (id, place)
        join threads using (id) order by place"""
    return await pool.fetch(sql, thread_ids)
