"""Submissions to the document system: who asked whom, and which still wait."""

from collections.abc import Iterator
from typing import Literal
from uuid import UUID

import asyncpg

from domain.events import Record, StreamErased
from domain.oa.submissions import SubmissionDecided, SubmissionFiled
from projections.tables import Page, Pool, Row, Statement, Table, Window, fetch_page

EVENTS = (SubmissionFiled, SubmissionDecided, StreamErased)
TABLE = Table(
    "submissions",
    key=["id"],
    columns={
        "id": "uuid",
        "position": "bigint",
        "requester_id": "uuid",
        "approver_id": "uuid",
        "thread_id": "uuid",
        "pending": "boolean",
    },
    indexes=["(requester_id, position)", "(approver_id, position)", "(thread_id)"],
)


def project(record: Record, position: int) -> Iterator[Row | Statement]:
    match event := record.event:
        case SubmissionFiled():
            yield TABLE.row(
                id=record.originator_id,
                position=position,
                requester_id=event.requester_id,
                approver_id=event.approver_id,
                thread_id=event.thread_id,
                pending=True,
            )
        case SubmissionDecided():
            yield TABLE.row(id=record.originator_id, pending=False)
        case StreamErased():
            yield Statement("delete from submissions where id = $1", (record.originator_id,))


async def listed(
    pool: Pool, user_id: UUID, role: Literal["requester", "approver"] | None, pending: bool | None, window: Window
) -> Page[asyncpg.Record]:
    sql = """select id, position as cursor from submissions
        where (requester_id = $1 or approver_id = $2) and coalesce(pending = $3, true) and position < $4
        order by position desc"""
    requester_id, approver_id = (user_id if role in (None, side) else None for side in ("requester", "approver"))
    return await fetch_page(pool, sql, window, requester_id, approver_id, pending, window.before)


async def from_thread(pool: Pool, thread_id: UUID) -> list[UUID]:
    sql = "select id from submissions where thread_id = $1 order by position"
    return [row[0] for row in await pool.fetch(sql, thread_id)]
