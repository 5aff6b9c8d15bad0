"""What was used, summed by day, user, department, agent and model."""
# ruff: noqa: S608 - the SQL is put together from constants

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, Literal, NamedTuple
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.models.charges import Charge, Tariff
from domain.thread import events as e
from projections.tables import Page, Pool, Row, Table, Window, page_of

Grouping = Literal["day", "user", "department", "agent", "model"]

_NONE = UUID(int=0)
"""Stands for no department or no agent, since a key cannot be null."""
_KEY = {"day": "date", "user_id": "uuid", "department_id": "uuid", "agent_id": "uuid", "model_id": "uuid"}
_COUNTS = (
    *("runs", "calls", "errors", "downgrades", "tokens", "input_tokens", "output_tokens", "cached_tokens"),
    *("timed_calls", "first_token_ms", "duration_ms"),
)
EVENTS = (e.ModelCalled, e.ModelAnswered)
TABLE = Table(
    "usage",
    key=list(_KEY),
    columns=_KEY | dict.fromkeys(_COUNTS, "bigint") | {"cost": "numeric"},
    indexes=["(user_id, day)", "(department_id, day)"],
    summed=True,
)
_SUMS = ", ".join(f"sum({count})::bigint as {count}" for count in _COUNTS) + ", sum(cost) as cost"
_FIGURES = ", ".join(
    [
        *(f"coalesce(sum({count}), 0)::bigint as {count}" for count in _COUNTS[:-3]),
        "coalesce(sum(cost) / 1e6, 0)::float8 as cost",
        "least(sum(cached_tokens), sum(input_tokens))::float8 / nullif(sum(input_tokens), 0) as cache_hit_rate",
        "(sum(first_token_ms) / nullif(sum(timed_calls), 0))::bigint as mean_first_token_ms",
        "(sum(duration_ms) / nullif(sum(timed_calls), 0))::bigint as mean_duration_ms",
    ]
)


class Among(NamedTuple):
    """Which usage is meant. None means any."""

    user_id: UUID | None = None
    department_ids: Sequence[UUID] | None = None
    agent_id: UUID | None = None
    model_id: UUID | None = None


def project(record: Record, position: int) -> Iterator[Row]:
    match event := record.event:
        case e.ModelCalled(tariff=Tariff() as tariff):
            yield _row(tariff, runs=int(event.opens_run), calls=1, downgrades=int(event.downgrade is not None))
        case e.ModelAnswered(charge=Charge() as charge) if event.purpose is not e.Purpose.COPY:
            timed = event.status in (e.CallStatus.OK, e.CallStatus.TRUNCATED)
            yield _row(
                charge,
                errors=int(event.status is e.CallStatus.ERROR),
                tokens=charge.tokens,
                cost=charge.cost,
                input_tokens=event.usage.input_tokens,
                output_tokens=event.usage.output_tokens,
                cached_tokens=event.usage.cached_tokens,
                timed_calls=int(timed),
                first_token_ms=(event.first_token_ms or event.duration_ms) if timed else None,
                duration_ms=event.duration_ms if timed else None,
            )


def _row(terms: Tariff | Charge, **figures: int | None) -> Row:
    return TABLE.row(
        day=terms.day,
        user_id=terms.payer.user_id,
        department_id=terms.payer.department_id or _NONE,
        agent_id=terms.payer.agent_id or _NONE,
        model_id=terms.model_id,
        **figures,
    )


async def grouped(
    pool: Pool, by: Grouping, among: Among, first: date, last: date, window: Window
) -> tuple[Page[asyncpg.Record], asyncpg.Record]:
    """A page of groups, and the total of all. Days are in their order, and all else by tokens, the most first."""
    where, arguments = _where(among, first, last)
    column, key, order = (
        ("day", "day", "key") if by == "day" else (f"{by}_id", f"nullif({by}_id, '{_NONE}')", "tokens desc, key")
    )
    after, limit = len(arguments) + 1, len(arguments) + 2
    sql = f"""with groups as (select {key} as key, {_SUMS} from usage where {where} group by {column}),
    page as (
        select *, row_number() over (order by {order}) as cursor from groups
        order by cursor offset ${after} limit ${limit}
    )
    select key, cursor, {_FIGURES} from page group by key, cursor
    union all select null, 0, {_FIGURES} from groups order by cursor"""
    whole, *rows = await pool.fetch(sql, *arguments, window.after, window.limit + 1)
    return page_of(rows, window), whole


async def total(pool: Pool, among: Among, first: date, last: date) -> asyncpg.Record:
    where, arguments = _where(among, first, last)
    return (await pool.fetch(f"select {_FIGURES} from usage where {where}", *arguments))[0]


async def spent(pool: Pool, among: Among, today: date) -> tuple[int, int]:
    """The tokens of today, and of its month."""
    where, arguments = _where(among, today.replace(day=1), today)
    sums = "sum(tokens) filter (where day = $2), sum(tokens)"
    [(daily, monthly)] = await pool.fetch(f"select {sums} from usage where {where}", *arguments)
    return int(daily or 0), int(monthly or 0)


def _where(among: Among, first: date, last: date) -> tuple[str, list[Any]]:
    tests = ("user_id = ${}", "department_id = any(${})", "agent_id = ${}", "model_id = ${}")
    given = {test: value for test, value in zip(tests, among, strict=True) if value is not None}
    conditions = ["day between $1 and $2", *(test.format(n) for n, test in enumerate(given, 3))]
    return " and ".join(conditions), [first, last, *given.values()]
