"""The parameters that every list takes."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from litestar.params import Parameter
from msgspec import Struct

from projections.tables import Page, Window

T = TypeVar("T", bound=Struct)
U = TypeVar("U")

Limit = Annotated[int, Parameter(ge=1, le=1000)]
Cursor = Annotated[str | None, Parameter(pattern=r"^[0-9]{1,18}$", description="`next` of the page before")]
DEFAULT_LIMIT = 50


def window(limit: int, cursor: str | None) -> Window:
    return Window(limit, int(cursor) if cursor else None)


def sliced(items: Sequence[U], window: Window) -> Page[U]:
    """A page of a list that is in memory."""
    end = window.after + window.limit
    return Page(list(items[window.after : end]), str(end) if end < len(items) else None)


def shaped(kind: type[T], row: Mapping[str, Any] | Any, **more: Any) -> T:
    """A reply whose fields are the row's columns of the same names."""
    return kind(**{name: row[name] for name in kind.__struct_fields__ if name not in more}, **more)
