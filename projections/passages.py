"""Where each passage of a thread is. `segments` names passages by their numbers, which follow the order of the log."""

from collections.abc import Iterator, Sequence
from uuid import UUID

import asyncpg

from domain.events import Record
from domain.search.terms import MAX_PASSAGES, passages
from domain.thread.searchable import texts_of
from projections.tables import Connection, Page, Pool, Row, Table, Window, fetch_page

PER_EVENT = 2 * MAX_PASSAGES
"""An event has two texts at most. The passages of the one at a position are numbered from that times this."""
TABLE = Table(
    "passages",
    key=["thread_id", "number"],
    columns={
        "thread_id": "uuid",
        "number": "bigint",
        "version": "bigint",
        "start": "integer",
        "text_length": "integer",
        "kind": "text",
    },
    indexes=["(number)"],
)

_OF_THREADS = """
select *, position as cursor, array(
    select number from passages as passage
    where thread_id = threads.id and case kind
        when 'title' then version = threads.title_version
        when 'message' then not exists (
            select from rewinds where thread_id = threads.id and passage.version between to_version + 1 and version
        )
    end
    order by number desc
) as numbers
from threads where owner_id = $1 and not deleted and position < $2 {}
order by position desc
"""
_OF_ALL_THREADS = _OF_THREADS.format("")
_OF_SOME_THREADS = _OF_THREADS.format("and id in (select unnest($3::uuid[]))")


def of_event(record: Record, position: int) -> Iterator[tuple[int, str, Row]]:
    """Each passage's number, text and row."""
    number = position * PER_EVENT
    for kind, text in texts_of(record.event).items():
        for start, passage in passages(text):
            where = {"thread_id": record.originator_id, "version": record.originator_version, "start": start}
            yield number, passage, TABLE.row(**where, number=number, text_length=len(text), kind=kind)
            number += 1


async def remove(connection: Connection, thread_ids: Sequence[UUID]) -> list[int]:
    """Returns the numbers of the passages that those threads had."""
    rows = await connection.fetch("delete from passages where thread_id = any($1) returning number", thread_ids)
    return [number for (number,) in rows]


async def numbered(pool: Pool, numbers: Sequence[int], owner_id: UUID | None) -> list[asyncpg.Record]:
    """In the order of `numbers`. With `owner_id`, only that person's."""
    sql = """select passages.* from unnest($1::bigint[]) with ordinality as wanted (number, place)
        join passages using (number)
        where $2::uuid is null or $2 = (select owner_id from threads where id = thread_id) order by place"""
    return await pool.fetch(sql, numbers, owner_id)


async def threads_with(pool: Pool, numbers: Sequence[int]) -> list[UUID]:
    rows = await pool.fetch("select distinct thread_id from passages where number = any($1)", numbers)
    return [thread_id for (thread_id,) in rows]


async def of_threads(pool: Pool, owner_id: UUID, window: Window, among: list[UUID] | None) -> Page[asyncpg.Record]:
    """The owner's threads as in `threads.of_owner`, each with the `numbers` of what the owner sees, newest first."""
    if among is None:
        return await fetch_page(pool, _OF_ALL_THREADS, window, owner_id, window.before)
    return await fetch_page(pool, _OF_SOME_THREADS, window, owner_id, window.before, among)
