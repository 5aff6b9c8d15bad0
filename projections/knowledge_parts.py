"""Where the sealed indexes of documents are."""

from collections.abc import Collection, Iterator

import asyncpg

from domain.events import Code, Record, StreamErased
from domain.knowledge.documents import PartIndexed
from projections.tables import Pool, Row, Statement, Table

EVENTS = (PartIndexed, StreamErased)
TABLE = Table(
    "knowledge_parts",
    key=["document_id", "method", "part"],
    columns={
        "document_id": "uuid",
        "method": "text",
        "part": "integer",
        "passages": "integer",
        "blob": "text",
        "position": "bigint",
    },
)


def project(record: Record, position: int) -> Iterator[Row | Statement]:
    if isinstance(event := record.event, PartIndexed):
        which = {"document_id": record.originator_id, "method": event.method, "part": event.part}
        yield TABLE.row(**which, passages=event.passages, blob=event.blob, position=position)
    elif isinstance(event, StreamErased):
        yield Statement("delete from knowledge_parts where document_id = $1", (record.originator_id,))


async def changes(pool: Pool, methods: Collection[Code], after: int) -> list[asyncpg.Record]:
    """The documents that changed after a position, each with its parts that are new. `blob` is null if none is."""
    sql = """select id, base_id, deleted, changed, method, part, knowledge_parts.passages, blob
        from knowledge_documents left join knowledge_parts on document_id = id and method = any($1) and position > $2
        where changed > $2 order by position"""
    return await pool.fetch(sql, methods, after)
