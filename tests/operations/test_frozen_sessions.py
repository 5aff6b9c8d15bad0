"""A blocking connection that nobody reads from stands for a frozen node."""

import asyncio
from contextlib import closing
from datetime import timedelta

import psycopg
import pytest

from app.database.connections import NODE_LOCK_SPACE, count_nodes
from app.database.frozen import end_frozen_sessions

FLOOD = b"select repeat('x', 10000000)"


@pytest.fixture
def frozen(database):
    with closing(psycopg.connect(database, autocommit=True, application_name="lobster")) as connection:
        yield connection


async def waits_for(pool, connection):
    return await pool.fetchval("select wait_event from pg_stat_activity where pid = $1", connection.info.backend_pid)


async def until_it_waits_to_write(pool, connection):
    while await waits_for(pool, connection) != "ClientWrite":
        await asyncio.sleep(0.01)


async def test_a_node_whose_socket_is_full_of_notifications_loses_its_lock(node, frozen):
    pool = node.storage.pool
    frozen.execute(f"select pg_advisory_lock_shared({NODE_LOCK_SPACE}, 7); listen flood")
    await pool.execute("select pg_notify('flood', repeat('x', 7000) || n) from generate_series(1, 500) as n")
    await until_it_waits_to_write(pool, frozen)
    await end_frozen_sessions(pool, owners_after=timedelta(hours=1))
    assert await count_nodes(pool) == 2
    while await waits_for(pool, frozen):
        await end_frozen_sessions(pool, owners_after=timedelta(0))
        await asyncio.sleep(0.01)
    assert await count_nodes(pool) == 1


@pytest.mark.parametrize("while_it_is", ["sending", "receiving"])
async def test_a_session_that_stalls_in_a_command_is_ended_once_it_holds_up_another(node, frozen, while_it_is):
    pool = node.storage.pool
    frozen.execute("begin; select pg_advisory_xact_lock(1)")
    if while_it_is == "receiving":
        frozen.pgconn.send_query(FLOOD)
        await until_it_waits_to_write(pool, frozen)
    else:  # as asyncpg prepares a statement: the server answers, and waits for the rest of the command
        frozen.pgconn.enter_pipeline_mode()
        frozen.pgconn.send_query_params(b"select 1", None)
        frozen.pgconn.send_flush_request()
        frozen.pgconn.flush()
    await end_frozen_sessions(pool, blockers_after=timedelta(0))
    assert await pool.fetchval("select not pg_try_advisory_xact_lock(1)")

    waiting = asyncio.ensure_future(pool.execute("select pg_advisory_xact_lock(1)", timeout=30))
    while not (await asyncio.wait([waiting], timeout=0.05))[0]:
        await end_frozen_sessions(pool, blockers_after=timedelta(0))
    assert await waiting == "SELECT 1"
