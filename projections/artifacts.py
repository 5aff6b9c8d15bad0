"""Each artifact, with a pointer to the event that wrote its latest version."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.thread.events import ArtifactWritten
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

TABLE = Table(
    "artifacts",
    key=["id"],
    columns={"id": "uuid", "thread_id": "uuid", "first_version": "bigint", "last_version": "bigint"},
    indexes=["(thread_id, first_version)"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    if isinstance(event := record.event, ArtifactWritten):
        yield TABLE.row(
            id=event.artifact_id,
            thread_id=record.originator_id,
            first_version=record.originator_version if event.version == 1 else None,
            last_version=record.originator_version,
        )


async def of_thread(pool: Pool, thread_id: UUID, window: Window) -> Page[asyncpg.Record]:
    sql = """select last_version, first_version as cursor from artifacts
        where thread_id = $1 and first_version > $2 order by first_version"""
    return await fetch_page(pool, sql, window, thread_id, window.after)


async def find(pool: Pool, artifact_id: UUID) -> asyncpg.Record | None:
    return await pool.fetchrow("select thread_id, last_version from artifacts where id = $1", artifact_id)
