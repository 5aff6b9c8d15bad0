"""The search index proper. A segment holds the postings of a range of passages, in buckets that are each sealed."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import asyncpg

from projections.tables import Connection, Pool, Table

TABLE = Table(
    "segments",
    key=["first"],
    columns={"first": "bigint", "size": "integer", "bounds": "integer[]", "buckets": "bytea"},
    # Only what is not compressed can be read in part.
    storage=" with (toast_tuple_target = 4096); alter table segments alter buckets set storage external",
)

_HOLDING = """select distinct (select max(first) from segments where first <= number)
from unnest($1::bigint[]) as number"""
_BUCKETS = """
select first, substring(buckets from bounds[n] + 1 for bounds[n + 1] - bounds[n])
from segments, lateral (select (1 + $3::bigint * (cardinality(bounds) - 1) / $4)::integer as n) as bucket
where first = any(array(
    select unnest(array(
        select first from segments
        where first >= (select coalesce(max(first), 0) from segments where first <= start) and first < stop
    )) from unnest($1::bigint[], $2::bigint[]) as stretch (start, stop)
))
"""


class Segment(NamedTuple):
    first: int
    """No passage in it has a lower number. It ends where the next segment begins."""
    size: int
    buckets: list[bytes]


async def put(connection: Connection, segment: Segment) -> None:
    bounds = [0, *accumulate(map(len, segment.buckets))]
    sql = "insert into segments values ($1, $2, $3, $4)"
    await connection.execute(sql, segment.first, segment.size, bounds, b"".join(segment.buckets))


async def take(connection: Connection, firsts: Sequence[int]) -> list[Segment]:
    """Removes them."""
    rows = await connection.fetch("delete from segments where first = any($1) returning *", firsts)
    return [Segment(first, size, [data[a:b] for a, b in pairwise(bounds)]) for first, size, bounds, data in rows]


async def latest(database: "Connection | Pool", before: int, limit: int) -> list[asyncpg.Record]:
    """The newest first."""
    sql = "select first, size from segments where first < $1 order by first desc limit $2"
    return await database.fetch(sql, before, limit)


async def holding(connection: Connection, numbers: Sequence[int]) -> list[int]:
    """The first number of each segment that holds one of these passages."""
    return [first for (first,) in await connection.fetch(_HOLDING, numbers) if first is not None]


async def buckets_at(pool: Pool, stretches: Sequence[Sequence[int]], place: int, places: int) -> list[asyncpg.Record]:
    """Of each segment in these stretches of passages, `first` and the bucket at that fraction of its buckets."""
    return await pool.fetch(_BUCKETS, *zip(*stretches, strict=True), place, places)
