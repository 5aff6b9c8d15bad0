"""Which event stored each version of a file."""

from collections.abc import Iterator, Sequence
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.thread.events import FileEvent
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

EVENTS = (FileEvent,)
TABLE = Table("file_versions", key=["id", "version"], columns={"id": "uuid", "version": "bigint", "event": "bigint"})


def project(record: Record, position: int) -> Iterator[Row]:
    if isinstance(event := record.event, FileEvent):
        yield TABLE.row(id=event.file_id, version=event.version, event=record.originator_version)


async def events_of(pool: Pool, files: Sequence[FileEvent]) -> dict[UUID, int]:
    sql = """select id, event from unnest($1::uuid[], $2::bigint[]) as wanted (id, version)
        join file_versions using (id, version)"""
    rows = await pool.fetch(sql, [file.file_id for file in files], [file.version for file in files])
    return {row[0]: row[1] for row in rows}


async def of_file(pool: Pool, file_id: UUID, window: Window) -> Page[asyncpg.Record]:
    sql = "select event, version as cursor from file_versions where id = $1 and version > $2 order by version"
    return await fetch_page(pool, sql, window, file_id, window.after)
