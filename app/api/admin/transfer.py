"""Exports configuration to a file, and imports it. No secret is in either direction."""

from typing import Annotated, Any, Literal
from uuid import UUID

from litestar import Response, get, post
from msgspec import Meta, Struct

from app.api.http.call import Call, needs
from app.api.http.router import Router
from app.configuration.catalogue import SINGLETONS
from app.configuration.editor import Edit
from app.configuration.listing import every_item
from domain.configuration import Configuration, ConfigurationSaved, Item, parsed, public_fields, settable
from domain.errors import Invalid
from domain.identity.authority import AUTHORITY_ID
from domain.identity.permissions import Permission, require, to_manage

MAX_ITEMS = 2000


class Entry(Struct, forbid_unknown_fields=True):
    kind: str
    id: UUID
    value: dict[str, Any]


class ConfigurationFile(Struct, forbid_unknown_fields=True):
    format: Literal[1]
    items: Annotated[list[Entry], Meta(max_length=MAX_ITEMS)]


class ImportedConfiguration(Struct):
    items: int


@get("/export", opt=needs(Permission.CONFIGURATION_TRANSFER))
async def export_configuration(request: Call, kind: list[str] | None = None) -> Response[ConfigurationFile]:
    """The items of the given kinds. By default: all kinds that the caller may read and that nodes keep in memory."""
    node = request.node
    readable = [
        name for name, one in node.catalogue.kinds.items() if one.resident and _to_read(one) in request.permissions
    ]
    await node.catalogue.refresh()
    entries = []
    for one in [_kind(request, name) for name in dict.fromkeys(kind or readable)]:
        require(_to_read(one), request.permissions)
        items = (
            node.catalogue.all(one).values()
            if one.resident
            else [i async for i in every_item(node.log, node.views, one)]
        )
        entries += [_entry(item) for item in items if item.value.portable]
    await node.audit.record(request.user.id, "configuration.exported", None, kinds=" ".join(kind or readable))
    headers = {"content-disposition": 'attachment; filename="lobster-configuration.json"'}
    return Response(ConfigurationFile(1, entries), headers=headers)


@post("/import", opt=needs(Permission.CONFIGURATION_TRANSFER), status_code=200)
async def import_configuration(request: Call, data: ConfigurationFile) -> ImportedConfiguration:
    """Make or replace the file's items, by their ids: all of them or none. Other items stay."""
    if len({entry.id for entry in data.items}) < len(data.items):
        raise Invalid("import.invalid", "Two items have the same id.")
    if edits := [await _edit(request, entry) for entry in data.items]:
        await request.node.catalogue.save(edits, request.user.id)
    return ImportedConfiguration(len(edits))


def _entry(item: Item[Configuration]) -> Entry:
    return Entry(item.value.kind, item.id, settable(type(item.value), public_fields(item.value)))


async def _edit(call: Call, entry: Entry) -> Edit:
    kind = _kind(call, entry.kind)
    require(_to_write(kind), call.permissions)
    reserved = entry.id == AUTHORITY_ID or entry.id in SINGLETONS.values()
    if SINGLETONS.get(kind) != entry.id and (reserved or kind in SINGLETONS):
        raise Invalid("import.invalid", f"A {entry.kind} cannot have the id {entry.id}.")
    secrets = {name: entry.value[name] for name in kind.secret_fields if name in entry.value}
    if any(secrets.values()):
        raise Invalid("import.invalid", f"The {entry.kind} {entry.id} holds a secret. Set it after the import.")
    try:
        value = parsed(kind, settable(kind, entry.value))
    except Invalid as error:
        raise Invalid("import.invalid", f"The {entry.kind} {entry.id} is wrong: {error.message}") from None
    if not (value.portable and await _may_replace(call, kind, entry.id)):
        raise Invalid("import.invalid", f"The {entry.kind} {entry.id} is not one that can be imported.")
    return Edit(kind, entry.id, settable(kind, public_fields(value)) | secrets, may_create=True)


async def _may_replace(call: Call, kind: type[Configuration], item_id: UUID) -> bool:
    """An id keeps its history and whatever it owns, so it never passes to another kind of thing, even once removed."""
    if not (first := (await call.node.log.pick([(item_id, 1)])).get((item_id, 1))):
        return True
    if not (first.readable and isinstance(saved := first.record.event, ConfigurationSaved)):
        return False
    return saved.kind == kind.kind and parsed(kind, saved.value).portable


def _kind(call: Call, name: str) -> type[Configuration]:
    if name not in call.node.catalogue.kinds:
        raise Invalid("import.invalid", f"There is no kind “{name}”.")
    return call.node.catalogue.kinds[name]


def _to_read(kind: type[Configuration]) -> Permission:
    reading, _ = to_manage(kind.area or kind.kind)
    return reading


def _to_write(kind: type[Configuration]) -> Permission:
    _, writing = to_manage(kind.area or kind.kind)
    return writing


router = Router("/configuration", route_handlers=[export_configuration, import_configuration])
