"""Applies the numbered SQL files that the database has not seen."""

from importlib.resources import files

from app.database.connections import LOCK_SPACE, Lock
from app.errors import SetupError
from projections.tables import Connection, Pool

MIGRATIONS = {
    int(file.name.partition("_")[0]): file.read_text("utf-8")
    for file in files("migrations").iterdir()
    if file.name.endswith(".sql")
}
FORMAT = max(MIGRATIONS)


async def migrate(connection: Connection, up_to: int = FORMAT) -> int:
    """Call this in a transaction. Its lock keeps other starting nodes waiting. Returns the format that it found."""
    await connection.execute("select pg_advisory_xact_lock($1, $2)", LOCK_SPACE, Lock.MIGRATE)
    await connection.execute(
        "create table if not exists migrations (number integer primary key, applied_at timestamptz default now())"
    )
    found = await format_of(connection)
    for number in sorted(MIGRATIONS):
        if found < number <= up_to:
            await connection.execute(MIGRATIONS[number])
            await connection.execute("insert into migrations (number) values ($1)", number)
    return found


async def format_of(database: "Connection | Pool") -> int:
    """0 for an empty database. One that is newer than the code is refused."""
    if await database.fetchval("select to_regclass('migrations') is null"):
        return 0
    number: int = await database.fetchval("select coalesce(max(number), 0) from migrations")
    require_known(number, "database")
    return number


def require_known(number: int, what: str) -> None:
    if number > FORMAT:
        raise SetupError(
            f"The {what} has format {number}, but this Lobster knows only up to {FORMAT}. Upgrade Lobster."
        )
