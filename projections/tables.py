"""What views are made of: tables, the rows that events put in them, and pages of answers."""

import asyncio
import hashlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import asyncpg
from msgspec import Struct, json

from domain.events import Event, Record
from domain.search.term_hashes import TermHasher

Pool: TypeAlias = "asyncpg.Pool[asyncpg.Record]"
Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"
Row: TypeAlias = tuple["Table", dict[str, Any]]
T = TypeVar("T")

LAST = 2**63 - 1
_YIELD_AFTER_S = 0.005
_WRITE_AFTER_S = 0.25
"""Large writes are cheaper, but the database ends a transaction that is silent for seconds."""
_encode = json.Encoder(enc_hook=str).encode  # asyncpg has its own type of UUID
"""Rows are sent as JSON, since asyncpg takes several times as long to encode arrays."""


class Table:
    """An event may give only some columns of a row. The others, and those given as None, keep their values."""

    def __init__(
        self,
        name: str,
        key: Sequence[str],
        columns: dict[str, str],
        indexes: Sequence[str] = (),
        storage: str = "",
        *,
        summed: bool = False,
    ) -> None:
        """In a `summed` table, the values that an event gives are added to those of the row."""
        self.name, self.key, self.columns, self.summed = name, key, columns, summed
        self.key_of = itemgetter(*key)
        definitions = ", ".join(f"{column} {kind}" for column, kind in columns.items())
        self.ddl = f"create table {name} ({definitions}, primary key ({', '.join(key)})){storage};"
        self.index_ddl = "".join(f"create index on {name} {index};" for index in indexes)
        merged = "{0} = excluded.{0} + {1}.{0}" if summed else "{0} = coalesce(excluded.{0}, {1}.{0})"
        merge = ", ".join(merged.format(c, name) for c in columns if c not in key)
        given = ", ".join(f"coalesce({c}, 0)" if summed and c not in key else c for c in columns)
        self.upsert = (
            f"insert into {name} "  # noqa: S608 - no outside text is in it
            f"select {given} from json_to_recordset($1) as given ({definitions}) "
            f"on conflict ({', '.join(key)}) do update set {merge}"
        )

    def row(self, **values: Any) -> Row:
        return self, values


class Statement(Struct, frozen=True):
    """SQL that changes or removes rows. It sees the rows of all earlier events, and names tables without a schema."""

    sql: str
    arguments: tuple[Any, ...]


class View(Protocol):
    """A view that is given the clear parts of the kinds of event in `EVENTS`."""

    @property
    def TABLE(self) -> Table: ...  # noqa: N802

    @property
    def EVENTS(self) -> tuple[type[Event], ...]: ...  # noqa: N802

    def project(self, record: Record, position: int) -> Iterable[Row | Statement]: ...


class Context(NamedTuple):
    """What a view of content is given beside an event."""

    first: Event
    """The clear part of the stream's first event, which says whose the stream is."""
    hasher: TermHasher


class ContentView(Protocol):
    """A view that is given the kinds of event in `EVENTS`, unsealed. Their text is empty if the key is gone.

    It must store no text, and must remove a stream's rows at `StreamErased`.
    """

    @property
    def TABLE(self) -> Table: ...  # noqa: N802

    @property
    def EVENTS(self) -> tuple[type[Event], ...]: ...  # noqa: N802

    def project(self, record: Record, position: int, context: Context) -> Iterable[Row | Statement]: ...


class Entry(NamedTuple):
    """An event at its place in the log. It has a context if it was unsealed."""

    position: int
    record: Record
    context: Context | None = None


class Projection:
    """Views that share a schema and a cursor. Raise `revision` when the same events should give other rows.

    Queries name no schema: every projection's is on the search path. So a table that an earlier projection has too
    is read by one of `aliases`. The `reported` views are also in the schema `reporting`.
    """

    def __init__(
        self,
        name: str,
        views: Sequence[View],
        content_views: Sequence[ContentView] = (),
        revision: int = 1,
        *,
        aliases: Mapping[str, View] = {},
        reported: Sequence[View] = (),
    ) -> None:
        self.name, self.views, self.content_views = name, views, content_views
        self._views_of = cache(lambda kind: [view for view in views if issubclass(kind, view.EVENTS)])
        self.tables = [view.TABLE for view in views] + [view.TABLE for view in content_views]
        self.ddl = "".join(table.ddl for table in self.tables)
        self.ddl += "".join(f"create view {alias} as table {view.TABLE.name};" for alias, view in aliases.items())
        self.index_ddl = "".join(table.index_ddl for table in self.tables)
        self.reported = [view.TABLE for view in reported]
        self.layout = hashlib.sha256(f"{revision} {self.ddl} {self.index_ddl}".encode()).hexdigest()[:16]
        self.schema = schema_of(name, self.layout)

    async def apply(self, connection: Connection, entries: Iterable[Entry]) -> None:
        """Yields after every few milliseconds of work, so that no text holds up the event loop."""
        batch, yield_at = _Batch(), time.monotonic() + _YIELD_AFTER_S
        for output in self._project(entries):
            if isinstance(output, Statement):
                await batch.write(connection)
                await connection.execute(output.sql, *output.arguments)
            else:
                batch.add(*output)
                if (now := time.monotonic()) > yield_at:
                    await (batch.write(connection) if now > batch.due else asyncio.sleep(0))
                    yield_at = time.monotonic() + _YIELD_AFTER_S
        await batch.write(connection)

    def _project(self, entries: Iterable[Entry]) -> Iterator[Row | Statement]:
        for position, record, context in entries:
            for view in self._views_of(type(record.event)):
                yield from view.project(record, position)
            if context:
                for content_view in self.content_views:
                    if isinstance(record.event, content_view.EVENTS):
                        yield from content_view.project(record, position, context)


def schema_of(projection: str, layout: str) -> str:
    return f"{projection}_{layout}"


class _Batch:
    """Rows that wait to be written, with one statement for each table."""

    def __init__(self) -> None:
        self._rows = defaultdict[Table, dict[Any, dict[str, Any]]](dict)
        self.due = time.monotonic() + _WRITE_AFTER_S

    def add(self, table: Table, values: dict[str, Any]) -> None:
        row = self._rows[table].setdefault(table.key_of(values), values)
        if row is values:
            return
        for column, value in values.items():
            if value is not None and column not in table.key:
                row[column] = value + (row.get(column) or 0) if table.summed else value

    async def write(self, connection: Connection) -> None:
        for table, rows in self._rows.items():
            await connection.execute(table.upsert, _encode([*rows.values()]).decode())
        self._rows.clear()
        self.due = time.monotonic() + _WRITE_AFTER_S


class Window(NamedTuple):
    """Which page is wanted: at most `limit` items, past the one whose sort key is `cursor`."""

    limit: int
    cursor: int | None = None

    @property
    def after(self) -> int:
        return self.cursor or 0

    @property
    def before(self) -> int:
        return LAST if self.cursor is None else self.cursor


class Page(Struct, Generic[T]):
    items: list[T]
    next: str | None = None

    def map(self, convert: Callable[[T], Any]) -> "Page[Any]":
        return Page([convert(item) for item in self.items], self.next)


async def fetch_page(pool: Pool, sql: str, window: Window, *arguments: Any) -> Page[asyncpg.Record]:
    """`sql` names its sort key `cursor`, and has no `limit`."""
    return page_of(await pool.fetch(f"{sql} limit ${len(arguments) + 1}", *arguments, window.limit + 1), window)


def page_of(rows: list[asyncpg.Record], window: Window) -> Page[asyncpg.Record]:
    """A row beyond the window's limit shows that there is another page."""
    more = len(rows) > window.limit
    return Page(rows[: window.limit], str(rows[window.limit - 1]["cursor"]) if more else None)
