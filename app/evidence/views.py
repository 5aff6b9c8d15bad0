"""Compares a projection's tables with what the log gives."""

from collections.abc import AsyncIterator

from app.views.feed import ClearWriter, fill
from projections.projection import Views
from projections.tables import Connection


async def view_faults(connection: Connection, projection: Views) -> AsyncIterator[str]:
    """Projects the log into temporary tables, as far as the live ones have come. Call this in a snapshot."""
    sql = "select position from projectors where name = $1 and layout = $2"
    position = await connection.fetchval(sql, projection.name, projection.layout)
    if position is None:
        yield f"The tables of `{projection.name}` are missing or of another version. Run `lobster rebuild`."
        return
    await connection.execute("set local search_path = pg_temp, public;" + projection.ddl)
    await fill(connection, ClearWriter(projection), 0, position)
    for table in projection.tables:
        live, due = f"table {projection.schema}.{table.name}", f"table pg_temp.{table.name}"
        differing = f"({live} except {due}) union all ({due} except {live})"
        keys = f"select distinct concat_ws(', ', {', '.join(table.key)}) from ({differing}) as differing"  # noqa: S608
        async for (key,) in connection.cursor(keys):
            yield f"View {table.name}, row {key}: it is not what the log gives. Run `lobster rebuild`."
