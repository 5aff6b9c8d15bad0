"""What is asked of the log's tables as a whole, also where there is no node."""

from collections.abc import Collection
from uuid import UUID

from projections.tables import Connection, Pool


async def head_position(database: "Connection | Pool") -> int:
    """That of the last event, or 0 for an empty log."""
    position: int = await database.fetchval("select coalesce(max(notification_id), 0) from events")
    return position


async def position_after(database: "Connection | Pool", position: int) -> int | None:
    following: int | None = await database.fetchval(
        "select min(notification_id) from events where notification_id > $1", position
    )
    return following


async def wrapped_keys(database: "Connection | Pool", stream_ids: Collection[UUID]) -> dict[UUID, bytes]:
    """Of those streams that still have one: they exist, and are not erased."""
    sql = "select originator_id, wrapped from stream_keys where originator_id = any($1)"
    return dict(map(tuple, await database.fetch(sql, stream_ids)))


async def head_version(pool: Pool, stream_id: UUID) -> int:
    sql = "select coalesce(max(originator_version), 0) from events where originator_id = $1"
    version: int = await pool.fetchval(sql, stream_id)
    return version


async def version_after(pool: Pool, stream_id: UUID, version: int) -> int | None:
    sql = "select min(originator_version) from events where originator_id = $1 and originator_version > $2"
    following: int | None = await pool.fetchval(sql, stream_id, version)
    return following
