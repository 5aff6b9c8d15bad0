"""The routes that every view of records gets: a filtered list, and the same as CSV.

Fields and filters are the view's columns, so a new column needs nothing here.
"""

from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple
from uuid import UUID

from litestar import get
from litestar.handlers import HTTPRouteHandler
from litestar.response import Stream
from msgspec import Meta, Struct, ValidationError, convert, defstruct, structs

from app.api.http.call import Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.http.spreadsheet import csv_file
from app.log.log import Log
from domain.errors import Invalid
from domain.events import Event
from projections.records import Records
from projections.tables import Page, Window

Word = Annotated[str, Meta(max_length=200, pattern=r"^[^\x00]*$")]
Moment = Annotated[datetime, Meta(tz=True)]

_TYPES: Mapping[str, Any] = {"uuid": UUID, "text": Word, "boolean": bool, "timestamptz": Moment, "bigint": int}
_INTERNAL = ("position", "stream_id")
_EXPORT_ROWS = 200


class Content(NamedTuple):
    """Fields that are read from the event that a row points to. They are empty once it is erased."""

    stream_column: str
    fields: Mapping[str, Any]

    async def read(self, log: Log, events: Sequence[Event]) -> list[dict[str, Any]]:
        return [{name: getattr(event, name) for name in self.fields} for event in events]


class Listing:
    def __init__(self, name: str, records: Records, content: Content | None = None, *, audited: bool = True) -> None:
        """`name` is a plural noun, which also names the entry in the audit log."""
        self._name, self._records, self._content, self._audited = name, records, content, audited
        columns = {c: _TYPES.get(kind, Any) | None for c, kind in records.table.columns.items() if c not in _INTERNAL}
        title = name.title().replace("_", "")
        self.shown: Any = defstruct(f"{title}Row", list({**columns, **(content.fields if content else {})}.items()))

    def routes(self, path: str) -> list[HTTPRouteHandler]:
        shown, order = self.shown, "Newest" if self._records.newest_first else "Oldest"
        description = f"{order} first. Filters: {', '.join(f'`{name}`' for name in self._records.filters)}."

        @get(path, name=f"list_{self._name}", description=description)
        async def list_rows(
            request: Call,
            limit: Limit = DEFAULT_LIMIT,
            cursor: Cursor = None,
            order: Literal["newest_first"] | None = None,
        ) -> Page[shown]:  # type: ignore[valid-type]
            wanted = await self._asked(request, "read", "order")
            return await self.page(request, wanted, window(limit, cursor), newest_first=order is not None)

        @get(f"{path}/export", name=f"export_{self._name}", description=description, media_type="text/csv")
        async def export_rows(request: Call) -> Stream:
            wanted = await self._asked(request, "exported")
            return csv_file(f"{self._name}.csv", shown.__struct_fields__, self._all(request, wanted))

        return [list_rows, export_rows]

    async def page(
        self, call: Call, wanted: Mapping[str, Any], window: Window, *, newest_first: bool = False
    ) -> Page[Struct]:
        records = self._records._replace(newest_first=True) if newest_first else self._records
        page = await records.page(await call.node.views.settled(), wanted, window)
        if not (content := self._content):
            return page.map(lambda row: shaped(self.shown, row))
        events = await call.node.log.events((row[content.stream_column], row["version"]) for row in page.items)
        contents = iter(await content.read(call.node.log, events))
        return page.map(lambda row: shaped(self.shown, row, **next(contents)))

    async def _all(self, call: Call, wanted: Mapping[str, Any]) -> AsyncIterator[list[tuple[Any, ...]]]:
        cursor = None
        while True:
            page = await self.page(call, wanted, window(_EXPORT_ROWS, cursor))
            yield [structs.astuple(item) for item in page.items]
            if not (cursor := page.next):
                return

    async def _asked(self, call: Call, verb: str, *besides: str) -> dict[str, Any]:
        wanted = wanted_by(call, self._records, besides)
        if self._audited:
            about = wanted.get("thread_id") or wanted.get("resource_id") or wanted.get("user_id")
            await call.node.audit.record(call.user.id, f"audit.{self._name}_{verb}", about, **details_of(wanted))
        return wanted


def wanted_by(call: Call, records: Records, besides: Sequence[str] = ()) -> dict[str, Any]:
    """The filters in the query. A misspelt one is refused, since ignoring it would mislead."""
    filters, wanted = records.filters, {}
    for name, text in call.query_params.items():
        if name in filters:
            try:
                wanted[name] = convert(text, _TYPES[filters[name].kind], strict=False)
            except ValidationError as error:
                raise Invalid("request.invalid", f"The filter `{name}` is wrong: {error}") from None
        elif name not in ("limit", "cursor", *besides):
            raise Invalid("request.invalid", f"The filters are: {', '.join(filters)}.")
    return wanted


def details_of(filters: Mapping[str, Any]) -> dict[str, str]:
    return {f"filter.{name}": str(value) for name, value in filters.items()}
