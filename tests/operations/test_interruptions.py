"""A node whose start, stop or request is cut short copes, or answers 503."""

import socket
from concurrent.futures import ThreadPoolExecutor

import psycopg

from app.database.connections import LOCK_SPACE, Lock
from tests.support.postgres import query
from tests.support.server import Server
from tests.support.waiting import eventually

WAITING = "from pg_stat_activity where datname = %s and wait_event = 'advisory'"


def test_a_start_outlasts_the_loss_of_its_database(tmp_path, cluster, database):
    server = Server(tmp_path, database)
    with ThreadPoolExecutor() as pool, psycopg.connect(database) as other_node:
        name = other_node.info.dbname
        other_node.execute(f"select pg_advisory_xact_lock({LOCK_SPACE}, {Lock.MIGRATE:d})")
        starting = pool.submit(server.start)
        eventually(lambda: query(cluster, f"select pid {WAITING}", name))
        query(cluster, f"alter database {name} allow_connections false")
        query(cluster, f"select pg_terminate_backend(pid) {WAITING}", name)
        eventually(lambda: server.output.count("start.delayed") > 1 or starting.done())
        query(cluster, f"alter database {name} allow_connections true")
    try:
        assert starting.result().admin.all("/threads") == []
    finally:
        server.__exit__()


def test_a_request_that_outlasts_the_stop_gets_503(own_server, cluster, database):
    admin = own_server.admin
    with ThreadPoolExecutor() as pool, psycopg.connect(database) as other_node:
        other_node.execute(f"select pg_advisory_xact_lock({LOCK_SPACE}, 1)")
        refusal = pool.submit(admin.refused, "POST", "/threads", json={})
        eventually(lambda: query(cluster, f"select pid {WAITING}", other_node.info.dbname))
        own_server.process.terminate()
        assert refusal.result() == (503, "node.draining")
    assert own_server.process.wait() == 0


def test_a_client_that_leaves_in_mid_request_is_no_fault_of_the_server(server, user):
    def logged():
        return [line for line in server.output.splitlines() if user.id in line and '"/api/v1/threads"' in line]

    head = (
        f"POST /api/v1/threads HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {user.token}\r\ncontent-length: 9\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head.encode() + b"{")
    assert '"status":400' in eventually(logged)[0]
