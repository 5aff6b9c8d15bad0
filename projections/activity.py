"""What is going on in a person's threads. It reads the tables of other views, and has none of its own."""

from uuid import UUID

import asyncpg

from projections.tables import Pool


async def latest_runs(pool: Pool, owner_id: UUID, limit: int) -> list[asyncpg.Record]:
    """The last run of each of the threads that were used most recently."""
    sql = """select threads.id as thread_id, title_version, latest.id as run_id, exit_reason
        from threads left join lateral (
            select id, exit_reason from runs where thread_id = threads.id order by version desc limit 1
        ) as latest on true
        where owner_id = $1 and not deleted order by position desc limit $2"""
    return await pool.fetch(sql, owner_id, limit)
