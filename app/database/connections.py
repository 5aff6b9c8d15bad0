"""Connections to PostgreSQL."""

from enum import IntEnum
from typing import Any

import asyncpg

from projections import PROJECTIONS
from projections.tables import Connection, Pool

LOCK_SPACE = 1819239027
"""The first key of Lobster's advisory locks: "lobs" in ASCII. `append_all` takes (LOCK_SPACE, 1)."""
NODE_LOCK_SPACE = LOCK_SPACE + 1
JOB_LOCK_SPACE = LOCK_SPACE + 2

CONNECTION_ERRORS = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.TooManyConnectionsError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)

_SETTINGS = {
    "application_name": "lobster",
    "idle_in_transaction_session_timeout": "5s",  # a frozen node holds no lock for long
    "default_transaction_isolation": "read committed",
    "search_path": ", ".join(["public", *(projection.schema for projection in PROJECTIONS)]),
    "jit": "off",
}
UNHURRIED = {"application_name": "lobster backup", "idle_in_transaction_session_timeout": "0", "statement_timeout": "0"}
"""For a session that may wait long for a slow disk, and must not be taken for a frozen node's."""


class Lock(IntEnum):
    MIGRATE = 2
    REBUILD = 3
    RECORD_USES = 4
    """Taken in SQL, by `record_uses`."""


async def connect(url: str, **settings: str) -> "asyncpg.Connection[asyncpg.Record]":
    connection = await asyncpg.connect(url, server_settings=_SETTINGS | settings, timeout=10)
    await _insist_on_durability(connection)
    return connection


async def open_pool(url: str) -> Pool:
    return await asyncpg.create_pool(
        url,
        min_size=1,
        max_size=8,
        server_settings=_SETTINGS,
        timeout=10,
        init=_insist_on_durability,
        reset=_keep_as_it_is,
    )


async def count_nodes(database: "Connection | Pool") -> int:
    count: int = await database.fetchval(
        """select count(distinct objid) from pg_locks where locktype = 'advisory' and classid::bigint = $1
        and objsubid = 2 and database = (select oid from pg_database where datname = current_database())""",
        NODE_LOCK_SPACE,
    )
    return count


async def _insist_on_durability(connection: "asyncpg.Connection[Any]") -> None:
    await connection.execute(
        "select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'"
    )


async def _keep_as_it_is(_: object) -> None:
    """Pooled connections keep no session state, so asyncpg's reset would be a wasted round trip."""
