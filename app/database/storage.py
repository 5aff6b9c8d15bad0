"""Opens the database for a command: started if it is private, migrated, and with the master key checked."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

import asyncpg

from app.database.connections import connect, open_pool
from app.database.migrate import migrate
from app.database.private_postgres import PrivatePostgres
from app.environment import Environment
from app.errors import SetupError
from app.log.keys import Keys, open_keys
from projections.tables import Pool


class Unreachable(SetupError):
    """Its cause is what the attempt to connect raised."""


class Storage(NamedTuple):
    url: str
    pool: Pool
    keys: Keys
    private: PrivatePostgres | None


@asynccontextmanager
async def open_database(environment: Environment) -> AsyncIterator[tuple[str, PrivatePostgres | None]]:
    """Yields the URL of a database that answers."""
    async with AsyncExitStack() as stack:
        url, private = environment.database_url, None
        try:
            await asyncio.to_thread(environment.data_dir.mkdir, mode=0o700, parents=True, exist_ok=True)
            if url is None:
                private = PrivatePostgres(environment.data_dir)
                stack.push_async_callback(asyncio.to_thread, private.close)
                url = await asyncio.to_thread(private.open)
        except OSError as error:
            raise SetupError(f"The data folder {environment.data_dir} cannot be used: {error}") from None
        try:
            await (await connect(url)).close()
        except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            reason = str(error) or "it did not answer in time"
            raise Unreachable(f"The database cannot be reached: {reason}. Check LOBSTER_DATABASE_URL.") from error
        yield url, private


@asynccontextmanager
async def open_storage(environment: Environment) -> AsyncIterator[Storage]:
    async with open_database(environment) as (url, private):
        pool = await open_pool(url)
        try:
            try:
                async with pool.acquire() as connection, connection.transaction():
                    if not await migrate(connection):
                        await asyncio.to_thread(require_unused, environment)
                    keys = await open_keys(connection, environment.master_key_file)
            except (asyncpg.InsufficientPrivilegeError, asyncpg.DuplicateTableError) as error:
                raise SetupError(f"Lobster needs a database of its own, owned by its user: {error}") from None
            yield Storage(url, pool, keys, private)
        finally:
            pool.terminate()


def require_unused(environment: Environment) -> None:
    """Call this for an empty database, which would otherwise pass for a new installation."""
    if (environment.checkpoint_dir / "latest").exists():
        raise SetupError(
            f"The database is empty, but {environment.data_dir} belongs to one that was not. Correct "
            "LOBSTER_DATABASE_URL, or run `lobster restore`. To start afresh, use another LOBSTER_DATA_DIR."
        )


def require_data(environment: Environment) -> None:
    """A mistyped folder must not be taken for an empty, intact log."""
    if not environment.database_url and not (environment.data_dir / "postgres").is_dir():
        raise SetupError(f"There is no Lobster data in {environment.data_dir}. Set LOBSTER_DATA_DIR.")
