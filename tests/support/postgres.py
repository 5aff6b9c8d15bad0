"""Real PostgreSQL for tests: the product's own private cluster, with a database for each user of it."""

from contextlib import contextmanager
from uuid import uuid4

import psycopg


def query(url, sql, *arguments):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql, arguments or None)
        return cursor.fetchall() if cursor.description else None


def tamper(url, sql):
    """What a superuser could do."""
    query(url, f"set session_replication_role = replica; {sql}")


def dump(url):
    """Every row of every table, as bytes and as text."""
    tables = query(url, "select schemaname, tablename from pg_tables where schemaname !~ '^(pg_|information)'")
    rows = [row for schema, table in tables for row in query(url, f'select * from "{schema}"."{table}"')]
    return b"".join(cell if isinstance(cell, bytes) else str(cell).encode() for row in rows for cell in row)


@contextmanager
def new_database(cluster_url):
    name = f"test_{uuid4().hex}"
    query(cluster_url, f"create database {name}")
    try:
        yield cluster_url.replace("///postgres?", f"///{name}?")
    finally:
        query(cluster_url, f"drop database {name} with (force)")
