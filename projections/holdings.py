"""Whose each stream is, what it derives from, and when it was last used or was erased."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from uuid import UUID

import asyncpg

from domain.erasure.holdings import NEWSWORTHY, news
from domain.erasure.holds import ErasureCleared
from domain.erasure.retention import Retention
from domain.events import Event, Record, StreamErased
from domain.thread.events import ThreadCreated
from projections.tables import Pool, Row, Table

EVENTS: tuple[type[Event], ...] = (*NEWSWORTHY, StreamErased, ErasureCleared)
TABLE = Table(
    "holdings",
    key=["id"],
    columns={
        "id": "uuid",
        "kind": "text",
        "owner_id": "uuid",
        "source_id": "uuid",
        "agent_id": "uuid",
        "position": "bigint",
        "created_at": "timestamptz",
        "used_at": "timestamptz",
        "deleted": "boolean",
        "effect_at": "timestamptz",
        "erased_at": "timestamptz",
        "erasure_id": "uuid",
    },
    indexes=[
        "(owner_id, position)",
        "(position)",
        "(source_id) where source_id is not null",
        "(kind, deleted, used_at) where erased_at is null",
        "(position) where deleted or erased_at is not null",
        "(erasure_id) where erasure_id is not null",
    ],
)


def project(record: Record, position: int) -> Iterator[Row]:
    event = record.event
    if fields := news(record):
        if record.originator_version == 1:
            agent_id = event.agent_id if isinstance(event, ThreadCreated) else None
            fields |= {"position": position, "created_at": record.at, "agent_id": agent_id}
        yield TABLE.row(id=record.originator_id, **fields)
    elif isinstance(event, StreamErased):
        yield TABLE.row(id=record.originator_id, erased_at=record.at)
    elif isinstance(event, ErasureCleared):
        yield TABLE.row(id=event.stream_id, kind=event.kind, erasure_id=event.erasure_id)


async def find(pool: Pool, kind: str, stream_id: UUID) -> asyncpg.Record | None:
    return await pool.fetchrow("select * from holdings where id = $1 and kind = $2", stream_id, kind)


async def of_owner(pool: Pool, owner_id: UUID, kind: str) -> list[asyncpg.Record]:
    sql = "select * from holdings where owner_id = $1 and kind = $2 and erased_at is null order by position"
    return await pool.fetch(sql, owner_id, kind)


async def derived_from(pool: Pool, thread_id: UUID) -> list[asyncpg.Record]:
    """Forks, forks of those, and the memories saved in any of them, also by way of a fork that is erased."""
    return await pool.fetch(
        """with recursive derived as (
            select * from holdings where source_id = $1
            union all select holdings.* from holdings join derived on holdings.source_id = derived.id
        ) select * from derived where erased_at is null order by position""",
        thread_id,
    )


async def erased_by(pool: Pool, erasure_id: UUID) -> list[asyncpg.Record]:
    return await pool.fetch("select * from holdings where erasure_id = $1 order by erased_at, id", erasure_id)


async def due(pool: Pool, retention: Retention, now: datetime, limit: int) -> list[asyncpg.Record]:
    """What the schedule would erase now, as far as the views know. The append has the last word."""
    sql = """select * from holdings
        where kind = $1 and deleted = $2 and used_at <= $3 and erased_at is null and coalesce(effect_at <= $4, true)
            and not exists (
                select from holds where released_at is null and subject_id in (holdings.id, holdings.owner_id)
            )
        order by used_at limit $5"""
    rows: list[asyncpg.Record] = []
    for (kind, deleted), period in retention.periods().items():
        effect_by = now - timedelta(retention.outside_effect_days)
        rows += await pool.fetch(sql, kind, deleted, now - period, effect_by, limit - len(rows))
    return rows


async def latest_effects(pool: Pool, stream_ids: list[UUID]) -> dict[UUID, datetime]:
    sql = "select id, effect_at from holdings where id = any($1) and effect_at is not null"
    return {row[0]: row[1] for row in await pool.fetch(sql, stream_ids)}
