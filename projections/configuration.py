"""The items of each kind of configuration, in the order of their creation."""

from collections.abc import Iterator

import asyncpg

from domain.configuration import ConfigurationRemoved, ConfigurationSaved
from domain.events import Record
from projections.tables import Page, Pool, Row, Table, Window, fetch_page

EVENTS = (ConfigurationSaved, ConfigurationRemoved)
TABLE = Table(
    "configuration",
    key=["id"],
    columns={"id": "uuid", "kind": "text", "version": "bigint", "position": "bigint", "removed": "boolean"},
    indexes=["(kind, position) where not removed"],
)


def project(record: Record, position: int) -> Iterator[Row]:
    if isinstance(event := record.event, ConfigurationSaved | ConfigurationRemoved):
        yield TABLE.row(
            id=record.originator_id,
            kind=event.kind,
            version=record.originator_version,
            position=position if record.originator_version == 1 else None,
            removed=isinstance(event, ConfigurationRemoved),
        )


async def of_kind(pool: Pool, kind: str, window: Window) -> Page[asyncpg.Record]:
    sql = """select id, version, position as cursor from configuration
        where kind = $1 and not removed and position > $2 order by position"""
    return await fetch_page(pool, sql, window, kind, window.after)
