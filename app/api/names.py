"""Names for ids, and ids for names, so that the consoles can show and pick things by name."""

from collections.abc import AsyncIterator
from typing import Annotated, Any
from uuid import UUID

from litestar import get
from litestar.params import Parameter
from msgspec import Struct

from app.api.http.call import AUDITOR, Call, needs
from app.api.http.router import Router
from app.configuration.listing import every_item, items_at
from app.identity.roster import Wanted
from app.node import Node
from domain.configuration import Item
from domain.errors import Invalid
from domain.identity.permissions import Permission
from domain.identity.users import User
from domain.names import canonical
from projections.tables import Page

_MAX_IDS = 100
_MAX_MATCHES = 50

Ids = Annotated[list[UUID] | None, Parameter(query="id", max_items=_MAX_IDS)]
Text = Annotated[str, Parameter(max_length=200)]


class Named(Struct):
    id: UUID
    name: str


class ToolTitle(Struct):
    name: str
    title: str
    title_zh: str


@get("/admin/names", opt=needs(Permission.USER_READ), tags=["Administration"])
async def list_names(request: Call, ids: Ids = None, kind: str | None = None, q: Text = "") -> Page[Named]:
    """Of each `id` that has one, or of the first 50 items of `kind` that match `q`. What is personal is left out."""
    return await _names(request.node, ids or [], kind, q, personal=False)


@get("/audit/names", opt=AUDITOR, tags=["Audit"])
async def list_audited_names(request: Call, ids: Ids = None, kind: str | None = None, q: Text = "") -> Page[Named]:
    """Of each `id` that has one, or of the first 50 items of `kind` that match `q`."""
    await request.node.audit.record(request.user.id, "audit.names_read", None)
    return await _names(request.node, ids or [], kind, q, personal=True)


@get("/admin/names/tools", opt=needs(Permission.USAGE_READ), tags=["Administration"])
async def list_tool_titles(request: Call) -> Page[ToolTitle]:
    return await _tool_titles(request.node)


@get("/audit/names/tools", opt=AUDITOR, tags=["Audit"])
async def list_audited_tool_titles(request: Call) -> Page[ToolTitle]:
    await request.node.audit.record(request.user.id, "audit.names_read", None)
    return await _tool_titles(request.node)


async def _tool_titles(node: Node) -> Page[ToolTitle]:
    await node.catalogue.refresh()
    return Page([ToolTitle(tool.name, *tool.titles) for tool in node.tools.all().values()])


async def _names(node: Node, ids: list[UUID], kind: str | None, text: str, *, personal: bool) -> Page[Named]:
    await node.catalogue.refresh()
    found, wanted = list[Named](), canonical(text)
    async for item in _of_kind(node, kind, text) if kind else _with_ids(node, ids):
        name = _name(item.value)
        if name and wanted in canonical(name) and (personal or isinstance(item.value, User) or item.value.portable):
            found.append(Named(item.id, name))
        if kind and len(found) == _MAX_MATCHES:
            break
    return Page(found)


async def _of_kind(node: Node, name: str, text: str) -> AsyncIterator[Item[Any]]:
    if name == User.kind and text:
        found = await node.identity.roster.search(Wanted(text.replace("(", " ").replace(")", " ")))
        for first in range(0, len(found), _MAX_MATCHES):
            for user in await items_at(node.log, User, found[first : first + _MAX_MATCHES]):
                yield user
    elif name == User.kind:
        async for user in every_item(node.log, node.views, User):
            yield user
    elif (kind := node.catalogue.kinds.get(name)) and kind.resident:
        for item in node.catalogue.all(kind).values():
            yield item
    else:
        raise Invalid("request.invalid", "There is no such kind.")


async def _with_ids(node: Node, ids: list[UUID]) -> AsyncIterator[Item[Any]]:
    resident = [node.catalogue.all(kind) for kind in node.catalogue.kinds.values() if kind.resident]
    for item_id in dict.fromkeys(ids):
        item = next((items[item_id] for items in resident if item_id in items), None)
        if item := item or await node.catalogue.get(User, item_id):
            yield item


def _name(value: Any) -> str | None:
    if isinstance(value, User):
        return f"{value.display_name} ({value.username})" if value.display_name else value.username
    return getattr(value, "name", None)


router = Router("/", route_handlers=[list_names, list_audited_names, list_tool_titles, list_audited_tool_titles])
