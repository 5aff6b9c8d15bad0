"""A projection: tables that share a schema and a cursor, and how events become their rows."""

import asyncio
import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Protocol

from msgspec import json

from domain.events import Event, Record
from projections.tables import Connection, Row, Statement, Table

_YIELD_AFTER_S = 0.005
_WRITE_AFTER_S = 0.25
"""Large writes are cheaper, but the database ends a transaction that is silent for seconds."""
_encode = json.Encoder(enc_hook=str).encode  # asyncpg has its own type of UUID
"""Rows are sent as JSON, since asyncpg takes several times as long to encode arrays."""


class View(Protocol):
    """A view that is given the clear parts of the kinds of event in `EVENTS`."""

    @property
    def TABLE(self) -> Table: ...  # noqa: N802

    @property
    def EVENTS(self) -> tuple[type[Event], ...]: ...  # noqa: N802

    def project(self, record: Record, position: int) -> Iterable[Row | Statement]: ...


class Projection:
    """Raise `revision` when the same events should give other rows.

    Queries name no schema, for every projection's is on the search path. The `reported` tables are also in the schema
    `reporting`.
    """

    def __init__(self, name: str, tables: Sequence[Table], revision: int = 1, reported: Sequence[Table] = ()) -> None:
        self.name, self.tables, self.reported = name, tables, reported
        self.ddl = "".join(table.ddl for table in tables)
        self.index_ddl = "".join(table.index_ddl for table in tables)
        self.layout = hashlib.sha256(f"{revision} {self.ddl} {self.index_ddl}".encode()).hexdigest()[:16]
        self.schema = schema_of(name, self.layout)


class Views(Projection):
    """A projection that needs no key."""

    def __init__(self, name: str, views: Sequence[View], revision: int = 1, reported: Sequence[View] = ()) -> None:
        super().__init__(name, [view.TABLE for view in views], revision, [view.TABLE for view in reported])
        self.views = views
        self._views_of = cache(lambda kind: [view for view in views if issubclass(kind, view.EVENTS)])

    async def apply(self, connection: Connection, records: Iterable[tuple[int, Record]]) -> None:
        """Each record comes with its position in the log."""
        rows = Rows(connection)
        for position, record in records:
            for view in self._views_of(type(record.event)):
                for output in view.project(record, position):
                    if isinstance(output, Statement):
                        await rows.write()
                        await connection.execute(output.sql, *output.arguments)
                    else:
                        rows.add(*output)
            if rows.need_pause():
                await rows.pause()
        await rows.write()


def schema_of(projection: str, layout: str) -> str:
    return f"{projection}_{layout}"


class Rows:
    """Rows that wait to be written, with one statement for each table."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._rows = defaultdict[Table, dict[Any, dict[str, Any]]](dict)
        self._written_at = self._paused_at = time.monotonic()

    def add(self, table: Table, values: dict[str, Any]) -> None:
        row = self._rows[table].setdefault(table.key_of(values), values)
        if row is values:
            return
        for column, value in values.items():
            if value is not None and column not in table.key:
                row[column] = value + (row.get(column) or 0) if table.summed else value

    def need_pause(self) -> bool:
        """True after every few milliseconds of work, so that no batch holds up the event loop."""
        return time.monotonic() > self._paused_at + _YIELD_AFTER_S

    async def pause(self) -> None:
        await (self.write() if time.monotonic() > self._written_at + _WRITE_AFTER_S else asyncio.sleep(0))
        self._paused_at = time.monotonic()

    async def write(self) -> None:
        for table, rows in self._rows.items():
            await self._connection.execute(table.upsert, _encode([*rows.values()]).decode())
        self._rows.clear()
        self._written_at = time.monotonic()
