"""Ends the sessions of frozen nodes that PostgreSQL's own timeouts miss.

Those timeouts act only on a session that waits for its next command. They spare one that waits to write to a full
socket, which a busy cluster's notifications bring about in seconds, and one that waits in the middle of a command.
"""

from datetime import timedelta

import structlog

from app.database.connections import NODE_LOCK_SPACE
from projections.tables import Pool

_OWNER_PATIENCE = timedelta(seconds=10)
_BLOCKER_PATIENCE = timedelta(seconds=5)

_END = """
with stalled as materialized (
    select pid, now() - state_change as silence from pg_stat_activity
    where datname = current_database() and usename = current_user and application_name = 'lobster'
        and (wait_event = 'ClientWrite' or wait_event = 'ClientRead' and state = 'active')
)
select pid, pg_terminate_backend(pid) from stalled
where silence > $2 and pid in (select pid from pg_locks where locktype = 'advisory' and classid::bigint = $1)
    or silence > $3 and pid in (select unnest(pg_blocking_pids(pid)) from pg_locks where not granted)
"""

log = structlog.get_logger()


async def end_frozen_sessions(
    pool: Pool, owners_after: timedelta = _OWNER_PATIENCE, blockers_after: timedelta = _BLOCKER_PATIENCE
) -> None:
    """Only those that own runs or block another session, and after as long as the timeouts would give them."""
    for pid, _ in await pool.fetch(_END, NODE_LOCK_SPACE, owners_after, blockers_after):
        log.warning("database.session_ended", pid=pid)
