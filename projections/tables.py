"""What views are made of: tables, the rows that events put in them, and pages of answers."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import asyncpg
from msgspec import Struct

Pool: TypeAlias = "asyncpg.Pool[asyncpg.Record]"
Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"
Row: TypeAlias = tuple["Table", dict[str, Any]]
T = TypeVar("T")

LAST = 2**63 - 1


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
