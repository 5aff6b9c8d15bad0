"""Each upload and artifact, with a pointer to the event that stored its latest version."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.thread import events as e
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

EVENTS = (e.FileEvent, e.FileArchived, e.FileRemoved)
TABLE = Table(
    "files",
    key=["id"],
    columns={
        "id": "uuid",
        "thread_id": "uuid",
        "uploaded": "boolean",
        "first_event": "bigint",
        "last_event": "bigint",
        "archived": "boolean",
        "removed": "boolean",
    },
    indexes=["(thread_id, first_event)"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    match event := record.event:
        case e.FileEvent():
            yield TABLE.row(
                id=event.file_id,
                thread_id=record.originator_id,
                uploaded=isinstance(event, e.FileUploaded),
                first_event=record.originator_version if event.version == 1 else None,
                last_event=record.originator_version,
                archived=False,
                removed=False,
            )
        case e.FileArchived():
            yield TABLE.row(id=event.file_id, archived=event.archived)
        case e.FileRemoved():
            yield TABLE.row(id=event.file_id, removed=True)


async def of_thread(
    pool: Pool, thread_id: UUID, window: Window, *, uploaded: bool, archived: bool
) -> Page[asyncpg.Record]:
    sql = """select last_event as event, first_event as cursor from files
        where thread_id = $1 and uploaded = $2 and archived = $3 and not removed and first_event > $4
        order by first_event"""
    return await fetch_page(pool, sql, window, thread_id, uploaded, archived, window.after)


async def find(pool: Pool, file_id: UUID) -> asyncpg.Record | None:
    return await pool.fetchrow("select thread_id, last_event from files where id = $1 and not removed", file_id)
