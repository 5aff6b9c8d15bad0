"""Every attempt to call a model."""

from collections.abc import Iterator, Sequence
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.thread import events as e
from projections.tables import Pool, Row, Table

EVENTS = (e.ModelCalled, e.ModelAnswered)
TABLE = Table(
    "model_calls",
    key=["id"],
    columns={
        "id": "uuid",
        "thread_id": "uuid",
        "version": "bigint",
        "position": "bigint",
        "run_id": "uuid",
        "model_id": "uuid",
        "model_version": "bigint",
        "purpose": "text",
        "started_at": "timestamptz",
        "status": "text",
        "error_code": "text",
        "input_tokens": "bigint",
        "output_tokens": "bigint",
        "cached_tokens": "bigint",
        "charged_tokens": "bigint",
        "cost": "float8",
        "downgrade": "text",
        "first_token_ms": "bigint",
        "duration_ms": "bigint",
    },
    indexes=[
        "(thread_id, version)",
        "(position)",
        "(started_at)",
        "(run_id) where status = 'running'",
        "(status, position) where status not in ('running', 'ok')",
    ],
)


def project(record: Record, position: int) -> Iterator[Row]:
    match event := record.event:
        case e.ModelCalled():
            yield TABLE.row(
                id=event.call_id,
                thread_id=record.originator_id,
                version=record.originator_version,
                position=position,
                run_id=event.run_id,
                model_id=event.model_id,
                model_version=event.model_version,
                purpose=event.purpose,
                started_at=record.at,
                status="running",
                downgrade=event.downgrade,
            )
        case e.ModelAnswered() if event.purpose is not e.Purpose.COPY:
            yield TABLE.row(
                id=event.call_id,
                status=event.status,
                error_code=event.error_code,
                input_tokens=event.usage.input_tokens,
                output_tokens=event.usage.output_tokens,
                cached_tokens=event.usage.cached_tokens,
                charged_tokens=event.charge and event.charge.tokens,
                cost=event.charge and event.charge.cost / 1e6,
                first_token_ms=event.first_token_ms,
                duration_ms=event.duration_ms,
            )


async def find(pool: Pool, call_id: UUID) -> asyncpg.Record | None:
    return await pool.fetchrow("select * from model_calls where id = $1", call_id)


async def on_other_nodes(pool: Pool, own_node: int, model_ids: Sequence[UUID]) -> list[asyncpg.Record]:
    """For each model, the calls of other nodes' runs that are in flight, and those of the last minute."""
    return await pool.fetch(
        """select model_id, count(*) filter (where status = 'running' and exit_reason is null),
            count(*) filter (where calls.started_at > now() - interval '1 minute')
        from model_calls as calls join runs on runs.id = run_id
        where model_id = any($2) and node <> $1
            and (status = 'running' or calls.started_at > now() - interval '1 minute')
        group by model_id""",
        *(own_node, model_ids),
    )
