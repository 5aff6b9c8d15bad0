"""Reads any view that has a `position`, with filters, in pages that new rows do not shift."""
# ruff: noqa: S608 - the SQL is put together from the names of columns

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

import asyncpg

from projections import audit_log, erasures, feedback, holdings, holds, model_calls, pending_requests, tool_calls
from projections.tables import Page, Pool, Table, Window, page_of

_EQUATABLE = ("uuid", "text", "boolean")


class Filter(NamedTuple):
    kind: str
    """The SQL type of its value."""
    condition: str
    """With `{}` for the value. `$1` is the position at which the page starts."""


class Records(NamedTuple):
    table: Table
    time: str
    """The column that `since` and `until` bound."""
    newest_first: bool = False
    only: str = "true"
    more_filters: Mapping[str, Filter] = {}

    @property
    def filters(self) -> dict[str, Filter]:
        columns = self.table.columns
        filters = {
            "since": Filter("timestamptz", f"{self.time} >= {{}}"),
            "until": Filter("timestamptz", f"{self.time} < {{}}"),
        }
        if "thread_id" in columns:
            filters["user_id"] = Filter("uuid", "thread_id in (select id from holdings where owner_id = {})")
        equal = {name: Filter(kind, f"{name} = {{}}") for name, kind in columns.items() if kind in _EQUATABLE}
        return {**filters, **equal, **self.more_filters}

    async def page(
        self, pool: Pool, wanted: Mapping[str, Any], window: Window, among: Sequence[UUID] | None = None
    ) -> Page[asyncpg.Record]:
        """The best plan depends on how rare the wanted values are, so PostgreSQL must not keep one."""
        async with pool.acquire() as connection, connection.transaction():
            await connection.execute("set local plan_cache_mode = force_custom_plan")
            sql, arguments = self.query(wanted, window, among)
            return page_of(await connection.fetch(sql, *arguments), window)

    def query(
        self, wanted: Mapping[str, Any], window: Window, among: Sequence[UUID] | None = None
    ) -> tuple[str, list[Any]]:
        filters = self.filters | {"among": Filter("uuid[]", "id = any({})")}
        wanted = wanted if among is None else {**wanted, "among": among}
        beyond, order, edge = ("<", "desc", window.before) if self.newest_first else (">", "", window.after)
        conditions = [
            self.only,
            f"position {beyond} $1",
            *(filters[name].condition.format(f"${n}") for n, name in enumerate(wanted, 3)),
        ]
        sql = f"select *, position as cursor from {self.table.name} where {' and '.join(conditions)}"
        # `+ 0` has one thread's rows sorted, where PostgreSQL would walk all rows in order until it met them.
        key = "position + 0" if "thread_id" in wanted else "position"
        return f"{sql} order by {key} {order} limit $2", [edge, window.limit + 1, *wanted.values()]


def _thread_has(view: str, column: str, kind: str) -> Filter:
    return Filter(kind, f"exists (select from {view} where thread_id = holdings.id and {view}.{column} = {{}})")


# Without a floor, the first page walks all older calls. `+ 0` has it found by the index of times, not by that walk.
_CALLS_SINCE = Filter(
    "timestamptz",
    """started_at >= {0} and position >= case when $1 > 0 then 0
        else (select min(position + 0) from model_calls where started_at >= {0}) end""",
)

AUDIT_LOG = Records(audit_log.TABLE, "at", newest_first=True)
MODEL_CALLS = Records(model_calls.TABLE, "started_at", more_filters={"since": _CALLS_SINCE})
TOOL_CALLS = Records(tool_calls.TABLE, "at")
APPROVALS = Records(pending_requests.TABLE, "created_at")
FEEDBACK = Records(feedback.TABLE, "at")
HOLDS = Records(holds.TABLE, "placed_at", newest_first=True)
ERASURES = Records(erasures.TABLE, "ordered_at", newest_first=True)
THREADS = Records(
    holdings.TABLE,
    "created_at",
    newest_first=True,
    only="kind = 'thread'",
    more_filters={
        "since": Filter("timestamptz", "used_at >= {}"),
        "user_id": Filter("uuid", "owner_id = {}"),
        "erased": Filter("boolean", "(erased_at is not null) = {}"),
        "model_id": _thread_has("model_calls", "model_id", "uuid"),
        "tool": _thread_has("tool_calls", "tool", "text"),
        "outcome": _thread_has("runs", "exit_reason", "text"),
    },
)
