"""Applies the numbered SQL files that the database has not seen."""

from importlib.resources import files

from app.errors import SetupError
from app.log.database import LOCK_SPACE, Lock
from projections.tables import Connection

_MIGRATIONS = {
    int(file.name.partition("_")[0]): file.read_text("utf-8")
    for file in files("migrations").iterdir()
    if file.name.endswith(".sql")
}


async def migrate(connection: Connection) -> None:
    """Call this in a transaction. Its lock, held to the end, keeps other starting nodes waiting."""
    await connection.execute("select pg_advisory_xact_lock($1, $2)", LOCK_SPACE, Lock.MIGRATE)
    await connection.execute(
        "create table if not exists migrations (number integer primary key, applied_at timestamptz default now())"
    )
    applied = await connection.fetchval("select coalesce(max(number), 0) from migrations")
    if applied > max(_MIGRATIONS):
        raise SetupError(
            f"The database has format {applied}, but this Lobster knows only up to {max(_MIGRATIONS)}. Upgrade Lobster."
        )
    for number in sorted(_MIGRATIONS):
        if number > applied:
            await connection.execute(_MIGRATIONS[number])
            await connection.execute("insert into migrations (number) values ($1)", number)
