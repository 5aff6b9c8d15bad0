"""Who did what to which resource, and when."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.audit import ActionAudited
from domain.configuration import ConfigurationRemoved, ConfigurationSaved
from domain.events import Record
from domain.thread.events import ThreadDeleted
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

EVENTS = (ActionAudited, ConfigurationSaved, ConfigurationRemoved, ThreadDeleted)
TABLE = Table(
    "audit_log",
    key=["position"],
    columns={
        "position": "bigint",
        "at": "timestamptz",
        "actor_id": "uuid",
        "action": "text",
        "resource_id": "uuid",
        "stream_id": "uuid",
        "version": "bigint",
        "flagged": "boolean",
    },
    indexes=["(resource_id, position)", "(actor_id, position)", "(action, position)", "(position) where flagged"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    resource_id: UUID | None = record.originator_id
    action: str
    match event := record.event:
        case ActionAudited():
            action, resource_id = event.action, event.resource_id
        case ConfigurationSaved():
            action = f"{event.kind}.created" if record.originator_version == 1 else f"{event.kind}.changed"
        case ConfigurationRemoved():
            action = f"{event.kind}.removed"
        case ThreadDeleted():
            action = "thread.deleted"
        case _:
            return
    yield TABLE.row(
        position=position,
        at=record.at,
        actor_id=record.actor_id,
        action=action,
        resource_id=resource_id,
        stream_id=record.originator_id,
        version=record.originator_version,
        flagged=isinstance(event, ConfigurationSaved) and event.flagged,
    )


async def flagged(pool: Pool, window: Window) -> Page[asyncpg.Record]:
    sql = "select *, position as cursor from audit_log where flagged and position < $1 order by position desc"
    return await fetch_page(pool, sql, window, window.before)
