"""The runs of each thread, and which of them no live node drives."""

from collections.abc import Iterator
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.thread import events as e
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

EVENTS = (e.RunStarted, e.RunEnded)
TABLE = Table(
    "runs",
    key=["id"],
    columns={
        "id": "uuid",
        "thread_id": "uuid",
        "version": "bigint",
        "user_id": "uuid",
        "department_id": "uuid",
        "agent_id": "uuid",
        "node": "integer",
        "trigger": "text",
        "started_at": "timestamptz",
        "end_version": "bigint",
        "exit_reason": "text",
        "error_code": "text",
        "ended_at": "timestamptz",
    },
    indexes=[
        "(thread_id, version)",
        "(node) where exit_reason is null",
        "(started_at)",
        "(exit_reason, thread_id) where exit_reason <> 'normal'",
    ],
)


def project(record: Record, position: int) -> Iterator[Row]:
    match event := record.event:
        case e.RunStarted():
            yield TABLE.row(
                id=event.run_id,
                thread_id=record.originator_id,
                version=record.originator_version,
                user_id=event.user_id,
                department_id=event.department_id,
                agent_id=event.agent_id,
                node=event.node,
                trigger=event.trigger,
                started_at=record.at,
            )
        case e.RunEnded():
            yield TABLE.row(
                id=event.run_id,
                end_version=record.originator_version,
                exit_reason=event.exit_reason,
                error_code=event.error_code,
                ended_at=record.at,
            )


async def of_thread(pool: Pool, thread_id: UUID, window: Window) -> Page[asyncpg.Record]:
    sql = """select id, trigger, exit_reason, error_code, started_at, ended_at, used.*, version as cursor
        from runs, lateral (
            select coalesce(sum(input_tokens), 0)::bigint as input_tokens,
                coalesce(sum(output_tokens), 0)::bigint as output_tokens
            from model_calls as calls
            where calls.thread_id = runs.thread_id
                and calls.version between runs.version and coalesce(end_version, 1::bigint << 62)
        ) as used
        where thread_id = $1 and version > $2 order by version"""
    return await fetch_page(pool, sql, window, thread_id, window.after)


async def latest_prompted(pool: Pool, owner_id: UUID, skip: int, limit: int) -> list[tuple[UUID, int]]:
    """Where the run for the latest message starts, in each of a person's most recently used threads."""
    rows = await pool.fetch(
        """select recent.id, run.version
        from (select id from threads where owner_id = $1 and not deleted order by position desc offset $2 limit $3)
            as recent,
        lateral (
            select version from runs where thread_id = recent.id and trigger = 'user_input'
            order by version desc limit 1
        ) as run""",
        *(owner_id, skip, limit),
    )
    return [(thread_id, version) for thread_id, version in rows]


async def without_other_owner(pool: Pool, node_lock_space: int, own_node: int) -> list[asyncpg.Record]:
    """The active runs of this node, and of nodes that no longer hold their lock."""
    return await pool.fetch(
        """select id, thread_id, user_id from runs
        where exit_reason is null and (node = $2 or node not in (
            select objid::bigint from pg_locks
            where locktype = 'advisory' and classid::bigint = $1 and objsubid = 2 and granted
                and database = (select oid from pg_database where datname = current_database())
        ))""",
        node_lock_space,
        own_node,
    )


async def on_other_nodes(pool: Pool, own_node: int) -> list[asyncpg.Record]:
    """For each user and agent, how many runs are active, and the ages in seconds of those of the last minute."""
    return await pool.fetch(
        """select user_id, agent_id, count(*) filter (where exit_reason is null),
            array_agg(extract(epoch from now() - started_at)::float8)
                filter (where trigger <> 'recovery' and started_at > now() - interval '1 minute')
        from runs where node <> $1 and (exit_reason is null or started_at > now() - interval '1 minute')
        group by user_id, agent_id""",
        own_node,
    )


async def active_threads(pool: Pool) -> list[UUID]:
    return [row[0] for row in await pool.fetch("select thread_id from runs where exit_reason is null")]
