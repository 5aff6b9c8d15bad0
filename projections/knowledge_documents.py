"""The documents of knowledge bases, and how far each has come. A deleted one keeps its row, so that nodes notice."""
# ruff: noqa: S608 - the SQL is put together from constants

from collections.abc import Collection, Iterator
from datetime import datetime
from uuid import UUID

import asyncpg

from domain.events import Code, Record, StreamErased
from domain.knowledge import documents as d
from projections.tables import Page, Pool, Row, Statement, Table, Window, fetch_page

EVENTS = (
    d.DocumentAdded,
    d.DocumentStored,
    d.DocumentRead,
    d.PartIndexed,
    d.IndexingRetried,
    d.IndexingFailed,
    d.DocumentDeleted,
    StreamErased,
)
TABLE = Table(
    "knowledge_documents",
    key=["id"],
    columns={
        "id": "uuid",
        "base_id": "uuid",
        "added": "bigint",
        "changed": "bigint",
        "added_at": "timestamptz",
        "size": "bigint",
        "synced": "boolean",
        "stored": "boolean",
        "passages": "integer",
        "unread_pages": "integer",
        "failed_method": "text",  # empty if none
        "failed_version": "bigint",
        "deleted": "boolean",
    },
    indexes=["(base_id, added)", "(changed)"],
)

_DONE = "(select coalesce(sum(passages), 0) from knowledge_parts where document_id = id and method = {})"
_PROGRESS = f"""select *, added as cursor, {_DONE.format("$1")} as indexed, {_DONE.format("$2")} as embedded
    from knowledge_documents where not deleted"""


def project(record: Record, position: int) -> Iterator[Row | Statement]:
    which = {"id": record.originator_id, "changed": position}
    match event := record.event:
        case d.DocumentAdded():
            facts = {"base_id": event.base_id, "size": event.size, "synced": event.synced, "added_at": record.at}
            yield TABLE.row(**which, **facts, added=position, stored=False, failed_method="", deleted=False)
        case d.DocumentStored():
            yield TABLE.row(**which, stored=True)
        case d.DocumentRead():
            yield TABLE.row(**which, passages=event.passages, unread_pages=event.unread_pages)
        case d.PartIndexed() | d.IndexingRetried():
            yield TABLE.row(**which, failed_method="")
        case d.IndexingFailed():
            yield TABLE.row(**which, failed_method=event.method, failed_version=record.originator_version)
        case d.DocumentDeleted():
            yield TABLE.row(**which, deleted=True)
        case StreamErased():
            sql = "update knowledge_documents set deleted = true, changed = $2 where id = $1"
            yield Statement(sql, (record.originator_id, position))


async def of_base(pool: Pool, base_id: UUID, embedding: Code | None, window: Window) -> Page[asyncpg.Record]:
    """The newest first."""
    sql = f"{_PROGRESS} and base_id = $3 and added < $4 order by added desc"
    return await fetch_page(pool, sql, window, d.KEYWORDS, embedding, base_id, window.before)


async def one(pool: Pool, document_id: UUID, embedding: Code | None) -> list[asyncpg.Record]:
    return await pool.fetch(f"{_PROGRESS} and id = $3", d.KEYWORDS, embedding, document_id)


async def totals(pool: Pool, base_id: UUID, embedding: Code | None) -> asyncpg.Record:
    sql = f"""select count(*) as documents, count(*) filter (where failed_method in ($1, $2)) as failed,
        count(*) filter (where passages is null and failed_method = '') as waiting,
        coalesce(sum(passages), 0) as passages, coalesce(sum(indexed), 0)::bigint as indexed,
        coalesce(sum(embedded), 0)::bigint as embedded from ({_PROGRESS} and base_id = $3) as progress"""
    return (await pool.fetch(sql, d.KEYWORDS, embedding, base_id))[0]


async def count(pool: Pool, base_id: UUID) -> int:
    sql = "select count(*) from knowledge_documents where base_id = $1 and not deleted"
    return int(await pool.fetchval(sql, base_id))


async def between(pool: Pool, first: UUID, last: UUID) -> UUID | None:
    """The document, deleted or not, whose id is in a range."""
    found: UUID | None = await pool.fetchval(
        "select id from knowledge_documents where id between $1 and $2 order by added", first, last
    )
    return found


async def synced(pool: Pool, base_id: UUID) -> list[UUID]:
    sql = "select id from knowledge_documents where base_id = $1 and synced and stored and not deleted order by added"
    return [row[0] for row in await pool.fetch(sql, base_id)]


async def last_change(pool: Pool) -> int:
    return int(await pool.fetchval("select coalesce(max(changed), 0) from knowledge_documents"))


async def unindexed(pool: Pool, method: Code) -> list[asyncpg.Record]:
    """Small ones first, so that a large one holds up no others. Only those found by keywords are embedded."""
    sql = f"""select id, failed_method = $2 as failed from ({_PROGRESS}) as progress
        where stored and failed_method <> $1
            and case when $1 = $2 then passages is null or indexed < passages
                else indexed = passages and embedded < passages end
        order by failed, size"""
    return await pool.fetch(sql, d.KEYWORDS, method)


async def bases(pool: Pool) -> list[UUID]:
    return [row[0] for row in await pool.fetch("select distinct base_id from knowledge_documents where not deleted")]


async def in_bases(pool: Pool, base_ids: Collection[UUID]) -> list[UUID]:
    sql = "select id from knowledge_documents where base_id = any($1) and not deleted"
    return [row[0] for row in await pool.fetch(sql, base_ids)]


async def never_stored(pool: Pool, added_before: datetime) -> list[UUID]:
    sql = "select id from knowledge_documents where not stored and not deleted and added_at < $1"
    return [row[0] for row in await pool.fetch(sql, added_before)]
