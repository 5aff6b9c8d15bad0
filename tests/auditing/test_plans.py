"""Filters that match little read little, however much there is. The plans are those of the production queries."""

import json
from datetime import UTC, datetime, timedelta
from uuid import UUID

from projections import records
from projections.tables import Window

ROWS = 20_000
FILL = f"""
create temporary view made as select n, md5(n::text)::uuid as id, now() - ({ROWS} - n) * interval '1 minute' as at
    from generate_series(1, {ROWS}) as n;
insert into holdings (id, kind, position, deleted) select id, 'thread', n, false from made;
insert into runs (id, thread_id, version, exit_reason) select id, id, 2, 'normal' from made;
insert into model_calls (id, position, started_at, status) select id, n, at, 'ok' from made;
insert into audit_log (position, actor_id, action) select n, id, 'auth.signed_in' from made;
analyze holdings, runs, model_calls, audit_log
"""


def rows_read(step):
    own = (step["Actual Rows"] + step.get("Rows Removed by Filter", 0)) * step["Actual Loops"]
    return own + sum(map(rows_read, step.get("Plans", ())))


async def test_filters_use_indexes(node):
    await node.log.pool.execute(FILL)
    recently = datetime.now(UTC) - timedelta(minutes=99.5)
    for view, wanted in [
        (records.THREADS, {"outcome": "cancelled"}),
        (records.THREADS, {"erased": True}),
        (records.THREADS, {"deleted": True}),
        (records.MODEL_CALLS, {"status": "error"}),
        (records.MODEL_CALLS, {"since": recently}),
        (records.AUDIT_LOG, {"actor_id": UUID(int=1)}),
        (records.AUDIT_LOG, {"action": "role.created"}),
    ]:
        sql, arguments = view.query(wanted, Window(50))
        [explained] = json.loads(await node.log.pool.fetchval(f"explain (analyze, format json) {sql}", *arguments))
        assert rows_read(explained["Plan"]) < ROWS / 20, wanted


async def test_calls_since_a_time_are_all_found_though_clocks_differ(node):
    await node.log.pool.execute(
        """insert into model_calls (id, position, started_at)
        select gen_random_uuid(), n, to_timestamp(second)
        from unnest(array[1, 9, 2, 5, 7]) with ordinality as _ (second, n)"""
    )
    since = {"since": datetime.fromtimestamp(5, UTC)}
    first = await records.MODEL_CALLS.page(node.log.pool, since, Window(2))
    rest = await records.MODEL_CALLS.page(node.log.pool, since, Window(2, int(first.next)))
    assert [row["position"] for row in first.items + rest.items] == [2, 4, 5]
