"""What views are made of: tables, the rows that events put in them, and pages of answers."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import asyncpg
from msgspec import Struct

from domain.events import Record

Pool: TypeAlias = "asyncpg.Pool[asyncpg.Record]"
Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"
Row: TypeAlias = tuple["Table", dict[str, Any]]
T = TypeVar("T")

LAST = 2**63 - 1


class Table:
    """An event may give only some columns of a row. The others, and those given as None, keep their values."""

    def __init__(self, name: str, key: Sequence[str], columns: dict[str, str], indexes: Sequence[str] = ()) -> None:
        self.name, self.key, self.columns = name, key, columns
        definitions = ", ".join(f"{column} {kind}" for column, kind in columns.items())
        self.ddl = f"create table {name} ({definitions}, primary key ({', '.join(key)}));" + "".join(
            f"create index on {name} {index};" for index in indexes
        )
        arrays = ", ".join(f"${n}::{kind}[]" for n, kind in enumerate(columns.values(), 1))
        merge = ", ".join(f"{c} = coalesce(excluded.{c}, {name}.{c})" for c in columns if c not in key)
        self.upsert = (
            f"insert into {name} select * from unnest({arrays}) "  # noqa: S608 - no outside text is in it
            f"on conflict ({', '.join(key)}) do update set {merge}"
        )

    def row(self, **values: Any) -> Row:
        return self, values


class View(Protocol):
    @property
    def TABLE(self) -> Table: ...  # noqa: N802

    def project(self, record: Record, position: int) -> Iterable[Row]: ...


class Projection:
    """Views that share a schema and a cursor. Raise `revision` when the same events should give other rows."""

    def __init__(self, name: str, views: Sequence[View], revision: int = 1) -> None:
        self.name, self.views = name, views
        self.ddl = "".join(view.TABLE.ddl for view in views)
        self.layout = hashlib.sha256(f"{revision} {self.ddl}".encode()).hexdigest()

    async def apply(self, connection: Connection, records: Iterable[tuple[int, Record]]) -> None:
        """Writes a batch with one statement for each table."""
        batch: dict[Table, dict[tuple[Any, ...], dict[str, Any]]] = {}
        for position, record in records:
            for view in self.views:
                for table, values in view.project(record, position):
                    row = batch.setdefault(table, {}).setdefault(tuple([values[c] for c in table.key]), {})
                    row.update({column: value for column, value in values.items() if value is not None})
        for table, rows in batch.items():
            await connection.execute(table.upsert, *([row.get(c) for row in rows.values()] for c in table.columns))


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
    rows = await pool.fetch(f"{sql} limit ${len(arguments) + 1}", *arguments, window.limit + 1)
    more = len(rows) > window.limit
    return Page(rows[: window.limit], str(rows[window.limit - 1]["cursor"]) if more else None)
