"""Questions and approvals: who is asked, and how each was resolved."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.thread import events as e
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

EVENTS = (e.RequestOpened, e.RequestClosed)
TABLE = Table(
    "pending_requests",
    key=["id"],
    columns={
        "id": "uuid",
        "thread_id": "uuid",
        "version": "bigint",
        "position": "bigint",
        "owner_id": "uuid",
        "approver_key": "uuid",
        "kind": "text",
        "tool": "text",
        "created_at": "timestamptz",
        "expires_at": "timestamptz",
        "resolution": "text",
        "resolved_by": "uuid",
        "resolved_at": "timestamptz",
    },
    indexes=[
        "(owner_id, position) where resolution is null",
        "(approver_key, position) where resolution is null and approver_key is not null",
        "(expires_at) where resolution is null",
    ],
)


def project(record: Record, position: int) -> Iterator[Row]:
    match event := record.event:
        case e.RequestOpened():
            yield TABLE.row(
                id=event.call_id,
                thread_id=record.originator_id,
                version=record.originator_version,
                position=position,
                owner_id=event.owner_id,
                approver_key=event.approver_key,
                kind=event.kind,
                tool=event.tool,
                created_at=record.at,
                expires_at=event.expires_at,
            )
        case e.RequestClosed():
            yield TABLE.row(
                id=event.call_id, resolution=event.resolution, resolved_by=record.actor_id, resolved_at=record.at
            )


async def open_for(pool: Pool, owner_id: UUID, thread_id: UUID | None, window: Window) -> Page[asyncpg.Record]:
    sql = """select *, position as cursor from pending_requests
        where owner_id = $1 and resolution is null and coalesce(thread_id = $2, true)
            and coalesce(expires_at > now(), true) and position > $3
        order by position"""
    return await fetch_page(pool, sql, window, owner_id, thread_id, window.after)


async def open_to_approve(pool: Pool, user_id: UUID, keys: list[UUID], window: Window) -> Page[asyncpg.Record]:
    sql = """select *, position as cursor from pending_requests
        where approver_key = any($2) and owner_id <> $1 and resolution is null
            and coalesce(expires_at > now(), true) and position > $3
        order by position"""
    return await fetch_page(pool, sql, window, user_id, keys, window.after)


async def with_id(pool: Pool, request_id: UUID) -> asyncpg.Record | None:
    return await pool.fetchrow("select * from pending_requests where id = $1", request_id)


async def threads_with_expired(pool: Pool) -> list[UUID]:
    sql = "select distinct thread_id from pending_requests where resolution is null and expires_at <= now() limit 100"
    return [row[0] for row in await pool.fetch(sql)]


async def open_threads(pool: Pool) -> list[UUID]:
    return [
        row[0] for row in await pool.fetch("select distinct thread_id from pending_requests where resolution is null")
    ]
