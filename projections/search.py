"""The passages of each thread, as sets of keyed hashes of their terms.

There are no places of terms, because hashes in the order of the text would be a cipher that is easy to break. So a row
that has all terms of a query is only a candidate, to be checked against the text in the log.
"""
# ruff: noqa: S608 - the SQL is put together from constants

from collections.abc import Iterator, Mapping
from uuid import UUID

import asyncpg
from msgspec import json

from domain.events import Record, StreamErased
from domain.search.terms import passages, terms_of
from domain.thread.events import ThreadCreated, ThreadRewound
from domain.thread.searchable import WITH_TEXT, TextKind, texts_of
from projections.tables import Context, Page, Pool, Row, Statement, Table, Window, fetch_page, page_of

EVENTS = (*WITH_TEXT, ThreadRewound, StreamErased)
TABLE = Table(
    "passages",
    key=["thread_id", "version", "kind", "start"],
    columns={
        "thread_id": "uuid",
        "version": "bigint",
        "kind": "text",
        "start": "integer",
        "text_length": "integer",
        "position": "bigint",
        "shown": "boolean",  # to the owner
        "terms": "integer[]",
    },
    indexes=[f"using gin (terms) with (gin_pending_list_limit = 1024) where {who}" for who in ("shown", "not shown")],
    storage=" with (toast_tuple_target = 8160)",  # hashes do not compress, and are read faster in the row
)

_FEW = 2000
"""Up to this many candidates are fetched and sorted. If there are more, going through the threads is faster."""

_CURRENT = "(kind <> 'title' or version = threads.title_version)"
_LISTED = "owner_id = $1 and not deleted and threads.position < $3"
_PASSAGE = "thread_id, version, kind, start, text_length"
_FROM_THE_INDEX = f"""
with matching as materialized (select {_PASSAGE} from passages where shown and terms @> $2),
    few as (select * from matching limit {_FEW})
select complete, found.* from (select count(*) < {_FEW} as complete from few) as counted left join (
    select distinct on (threads.position) threads.*, few.*, threads.position as cursor
    from few join searched_threads as threads on id = thread_id
    where {_LISTED} and {_CURRENT} and (select count(*) from few) < {_FEW}
    order by threads.position desc, version desc, start limit $4
) as found on true order by cursor desc
"""
# `is true` keeps the planner from asking the index of terms once for every thread.
_THREAD_BY_THREAD = f"""
select threads.*, passage.*, position as cursor from searched_threads as threads, lateral (
    select {_PASSAGE} from passages
    where thread_id = threads.id and shown and (terms @> $2) is true and {_CURRENT}
    order by version desc limit 1
) as passage
where {_LISTED} order by position desc
"""
_OF_EVERYONE = f"""
select distinct on (position) owner_id, found.*, position as cursor
from unnest($1::uuid[], $2::text[]) as asked (owner_id, hashes), lateral (
    select {_PASSAGE}, position from passages where shown and terms @> hashes::integer[]
    union all
    select {_PASSAGE}, position from passages where not shown and terms @> hashes::integer[]
    offset 0
) as found
where position < $3 and owner_id = (select owner_id from searched_threads as threads where id = thread_id)
order by position desc, kind, start
"""
_LATEST = f"""
select owner_id, latest.* from (
    select passage.* from events, lateral (
        select {_PASSAGE}, position, terms from passages
        where thread_id = originator_id and version = originator_version offset 0
    ) as passage
    where notification_id < $1 order by notification_id desc limit {_FEW}
) as latest, lateral (select owner_id from searched_threads where id = thread_id offset 0) as thread
"""
"""The log gives the order, so that passages need no index for it. `offset 0` keeps each join a look-up by key."""
_AMONG_THE_LATEST = f"""
with asked as materialized (
    select owner_id, hashes::integer[] from unnest($2::uuid[], $3::text[]) as asked (owner_id, hashes)
)
select distinct on (position) owner_id, {_PASSAGE}, position, position as cursor
from ({_LATEST}) as latest join asked using (owner_id) where terms @> hashes
order by position desc, kind, start
"""


def project(record: Record, position: int, context: Context) -> Iterator[Row | Statement]:
    if not isinstance(context.first, ThreadCreated):
        return
    if isinstance(record.event, StreamErased):
        yield Statement("delete from passages where thread_id = $1", (record.originator_id,))
    if isinstance(record.event, ThreadRewound):
        yield rewound(record.originator_id, record.event.to_version)
    for kind, text in texts_of(record.event).items():
        for start, passage in passages(text):
            yield TABLE.row(
                thread_id=record.originator_id,
                version=record.originator_version,
                kind=kind.value,
                start=start,
                text_length=len(text),
                position=position,
                shown=kind is not TextKind.TOOL,
                terms=_literal(context.hasher.hashes(context.first.owner_id, terms_of(passage))),
            )


def rewound(thread_id: UUID, to_version: int) -> Statement:
    """Takes the messages after a version from the owner's results, and leaves them to auditors."""
    sql = "update passages set shown = false where thread_id = $1 and version > $2 and kind = 'message' and shown"
    return Statement(sql, (thread_id, to_version))


async def threads_of(pool: Pool, owner_id: UUID, hashes: list[int], window: Window) -> Page[asyncpg.Record]:
    """The owner's threads that have a candidate, each with its newest, the most recently used first."""
    rows = await pool.fetch(_FROM_THE_INDEX, owner_id, hashes, window.before, window.limit + 1)
    if rows[0]["complete"]:
        return page_of([row for row in rows if row["thread_id"]], window)
    return await fetch_page(pool, _THREAD_BY_THREAD, window, owner_id, hashes, window.before)


async def in_thread(pool: Pool, thread_id: UUID, hashes: list[int]) -> list[asyncpg.Record]:
    """All candidates that a thread's owner can see, the newest first."""
    sql = f"""select {_PASSAGE} from passages join searched_threads as threads on id = thread_id
        where thread_id = $1 and shown and (terms @> $2) is true and {_CURRENT} order by version desc, start"""
    return await pool.fetch(sql, thread_id, hashes)


async def in_event(pool: Pool, thread_id: UUID, version: int, hashes: list[int]) -> list[asyncpg.Record]:
    sql = f"""select {_PASSAGE} from passages
        where thread_id = $1 and version = $2 and (terms @> $3) is true order by kind, start"""
    return await pool.fetch(sql, thread_id, version, hashes)


async def owners(pool: Pool) -> list[UUID]:
    """An erased stream that is not a thread has a row too, with no owner."""
    sql = "select distinct owner_id from searched_threads as threads where owner_id is not null"
    return [row[0] for row in await pool.fetch(sql)]


async def latest_owners(pool: Pool, window: Window) -> list[UUID]:
    """Those of the passages that `latest_events_of` goes through."""
    return [row[0] for row in await pool.fetch(f"select distinct owner_id from ({_LATEST}) as latest", window.before)]


async def latest_events_of(pool: Pool, hashes: Mapping[UUID, list[int]], window: Window) -> Page[asyncpg.Record]:
    """As `events_of`, but among the latest passages only. It is the same page if it has a next one."""
    literals = [*map(_literal, hashes.values())]
    return await fetch_page(pool, _AMONG_THE_LATEST, window, window.before, list(hashes), literals)


async def events_of(pool: Pool, hashes: Mapping[UUID, list[int]], window: Window) -> Page[asyncpg.Record]:
    """The events that have a candidate for their owner's hashes, each with its first, the newest first."""
    # Every look-up reads all of an index's pending list, and there is one look-up for each owner.
    await pool.execute(
        """select gin_clean_pending_list(indexrelid) from pg_index
        where indrelid = 'passages'::regclass and not indisprimary"""
    )
    return await fetch_page(pool, _OF_EVERYONE, window, list(hashes), [*map(_literal, hashes.values())], window.before)


def _literal(hashes: list[int]) -> str:
    return f"{{{json.encode(hashes)[1:-1].decode()}}}"
