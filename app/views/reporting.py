"""The schema `reporting`: content-free SQL views for an admin's own tools."""

from app.database.connections import LOCK_SPACE, Lock
from projections.projection import Projection
from projections.tables import Connection

_COLUMNS = """select attname, format_type(atttypid, atttypmod) from pg_attribute
where attrelid = to_regclass($1) and attnum > 0 order by attnum"""


async def publish(connection: Connection, projection: Projection) -> None:
    """Turns the views to this layout's tables.

    A view is replaced and never dropped, so its grants and whatever was built on it stay. PostgreSQL allows that only
    if its columns stay too, so new ones go last, and one that the table has lost reads as null.
    """
    if not projection.reported:
        return
    async with connection.transaction():
        await connection.execute("select pg_advisory_xact_lock($1, $2)", LOCK_SPACE, Lock.REBUILD)
        await connection.execute("create schema if not exists reporting")
        for table in projection.reported:
            published = {row[0]: row[1] for row in await connection.fetch(_COLUMNS, f"reporting.{table.name}")}
            kinds = published | {name: kind for name, kind in table.columns.items() if name not in published}
            columns = (f"{name if name in table.columns else 'null'}::{kind} as {name}" for name, kind in kinds.items())
            await connection.execute(
                f"create or replace view reporting.{table.name} as "  # noqa: S608 - no outside text is in it
                f"select {', '.join(columns)} from {projection.schema}.{table.name}"
            )
