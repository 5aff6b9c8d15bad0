"""Helpers for tests of tamper evidence."""

from app.cli.verification import verify_log
from app.log.chain import link
from domain.thread.events import ThreadRenamed
from tests.support.nodes import new_thread
from tests.support.postgres import query, tamper


async def grow(node, events):
    """Adds a thread of that many events."""
    stream = await new_thread(node)
    await stream.change(lambda change: change.add(*[ThreadRenamed("title")] * (events - 1)))
    return stream


async def verdict(environment, capsys, key=None, kept=None, views=False):
    """Whether the log is intact, and what `lobster verify` says."""
    capsys.readouterr()
    return await verify_log(environment, key, kept, views=views), capsys.readouterr().out


def rehash(database, stream_id):
    """Makes a stream's chain fit its events again, as a careful forger would."""
    digest, updates = None, []
    sql = "select notification_id, originator_version, topic, state from events where originator_id = %s order by 2"
    for position, version, topic, state in query(database, sql, stream_id):
        digest = link(digest, stream_id, version, topic, state)
        updates.append(f"update events set hash = '\\x{digest.hex()}' where notification_id = {position}")
    tamper(database, ";".join(updates))


def back_up(database):
    """Returns the function that restores the backup."""
    tables = [name for (name,) in query(database, "select tablename from pg_tables where schemaname = 'public'")]
    query(database, "create schema backup;" + "".join(f"create table backup.{t} as table {t};" for t in tables))
    return lambda: tamper(
        database, "".join(f"delete from {t}; insert into {t} overriding system value table backup.{t};" for t in tables)
    )
