"""Every erasure that was ordered, and how it ended."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.erasure.orders import ErasureEnded, ErasureOrdered
from domain.events import Record
from projections.tables import Pool, Row, Table

EVENTS = (ErasureOrdered, ErasureEnded)
TABLE = Table(
    "erasures",
    key=["id"],
    columns={
        "id": "uuid",
        "position": "bigint",
        "subject": "text",
        "subject_id": "uuid",
        "ordered_by": "uuid",
        "ordered_at": "timestamptz",
        "ended_at": "timestamptz",
        "checkpoint": "bigint",
        "stopped_by": "text",
    },
    indexes=["(position)", "(position) where ended_at is null"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    match event := record.event:
        case ErasureOrdered():
            yield TABLE.row(
                id=record.originator_id,
                position=position,
                subject=event.subject,
                subject_id=event.subject_id,
                ordered_by=record.actor_id,
                ordered_at=record.at,
            )
        case ErasureEnded():
            yield TABLE.row(
                id=record.originator_id, ended_at=record.at, checkpoint=event.checkpoint, stopped_by=event.stopped_by
            )


async def find(pool: Pool, erasure_id: UUID) -> asyncpg.Record | None:
    return await pool.fetchrow("select * from erasures where id = $1", erasure_id)


async def unfinished(pool: Pool) -> list[asyncpg.Record]:
    return await pool.fetch("select * from erasures where ended_at is null order by position")
