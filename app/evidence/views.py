"""Compares a projection's tables with what the log gives."""

from collections.abc import AsyncIterator

from app.log.log import PAGE
from app.log.mapper import KEYLESS
from projections.tables import Connection, Projection


async def view_faults(connection: Connection, projection: Projection) -> AsyncIterator[str]:
    """Projects the log into temporary tables, as far as the live ones have come. Call this in a snapshot."""
    sql = "select position from projectors where name = $1 and layout = $2"
    position = await connection.fetchval(sql, projection.name, projection.layout)
    if position is None:
        yield f"The tables of `{projection.name}` are missing or of another version. Run `lobster rebuild`."
        return
    await connection.execute("set local search_path = pg_temp, public;" + projection.ddl)
    events = await connection.cursor(
        """select notification_id, originator_id, originator_version, topic, state from events
        where notification_id <= $1 order by notification_id""",
        position,
    )
    while rows := await events.fetch(PAGE):
        await projection.apply(connection, [(at, KEYLESS.read(*stored)) for at, *stored in rows])
    for table in (view.TABLE for view in projection.views):
        live, due = f"table {projection.name}.{table.name}", f"table pg_temp.{table.name}"
        differing = f"({live} except {due}) union all ({due} except {live})"
        keys = f"select distinct concat_ws(', ', {', '.join(table.key)}) from ({differing}) as differing"  # noqa: S608
        async for (key,) in connection.cursor(keys):
            yield f"View {table.name}, row {key}: it is not what the log gives. Run `lobster rebuild`."
