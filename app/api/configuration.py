"""The routes that every kind of configuration gets, with schemas derived from its Struct."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Annotated, Any, Generic
from uuid import UUID, uuid4

from litestar import delete, get, patch, post
from litestar.handlers import HTTPRouteHandler
from msgspec import UNSET, Meta, Struct, UnsetType, defstruct, structs, to_builtins

from app.api.http.call import Call, needs
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, window
from app.api.http.router import Router
from app.configuration.catalogue import SINGLETONS
from app.configuration.listing import list_items
from app.configuration.references import check_references
from domain.configuration import C, ConfigurationSaved, Item, parsed, public_fields, settable
from domain.errors import NotFound
from domain.events import Record
from domain.identity.permissions import to_manage
from projections.tables import LAST, Page, Window

MASK = "********"
"""Stands for a stored secret. Sending it back keeps the secret."""


class Revision(Struct):
    version: int
    at: datetime
    actor_id: UUID | None
    value: dict[str, Any] | None
    """Null where the item was removed."""
    changed_secrets: list[str]


class RollBack(Struct, forbid_unknown_fields=True):
    to_version: Annotated[int, Meta(ge=1, le=LAST)]
    version: int | None = None
    secrets: dict[str, Any] = {}
    """Secrets have no history. They stay as they are, unless they are given here."""


class Resource(Generic[C]):
    """Subclass this where a kind needs more than saving. An import does not pass through it."""

    def __init__(self, kind: type[C], noun: str | None = None) -> None:
        """`noun` names the routes and schemas, where one kind has two resources."""
        self.kind, self.noun = kind, noun or kind.kind
        name = noun.title().replace("_", "") if noun else kind.__name__
        fields = [(field.name, field.type) for field in structs.fields(kind)]
        self.shown: Any = defstruct(f"Saved{name}", [("id", UUID), ("version", int), *fields])
        optional = [(field, annotation | UnsetType, UNSET) for field, annotation in [("version", int), *fields]]
        self.changes: Any = defstruct(f"{name}Changes", optional, forbid_unknown_fields=True)
        self.reading, self.writing = map(needs, to_manage(kind.area or kind.kind))

    async def page(self, call: Call, window: Window, name: str | None) -> Page[Item[C]]:
        if name is None:
            return await list_items(call.node.log, call.node.views, self.kind, window)
        return Page([item] if (item := await call.node.catalogue.named(self.kind, name)) else [])

    async def create(self, call: Call, value: C) -> Item[C]:
        return await call.node.catalogue.create(uuid4(), value, call.user.id)

    async def update(self, call: Call, item_id: UUID, fields: dict[str, Any], version: int | None) -> Item[C]:
        return await call.node.catalogue.update(self.kind, item_id, fields, call.user.id, version)

    async def remove(self, call: Call, item_id: UUID, version: int | None) -> None:
        await call.node.catalogue.remove(self.kind, item_id, call.user.id, version)

    async def change(self, call: Call, item_id: UUID, changes: Struct) -> Any:
        fields = settable(self.kind, to_builtins(changes))
        for name in self.kind.secret_fields:
            if fields.get(name) == MASK:
                del fields[name]
        version = fields.pop("version", None)
        await check_references(call.node.catalogue, fields, (await self.find(call, item_id)).value)
        return await self.show_one(call, await self.update(call, item_id, fields, version))

    async def roll_back(self, call: Call, item_id: UUID, order: RollBack) -> Any:
        earlier = await as_of(call, await self.find(call, item_id), order.to_version)
        fields = public_fields(earlier.value)
        fields |= {name: order.secrets[name] for name in self.kind.secret_fields if name in order.secrets}
        if order.version is not None:
            fields["version"] = order.version
        return await self.change(call, item_id, parsed(self.changes, fields))

    async def show(self, call: Call, items: list[Item[C]]) -> list[Any]:
        held: Mapping[UUID, list[str]] = await call.node.catalogue.secret_names([item.id for item in items])
        return [
            self.shown(
                id=item.id,
                version=item.version,
                **structs.asdict(item.value) | dict.fromkeys(held[item.id], MASK),
            )
            for item in items
        ]

    async def show_one(self, call: Call, item: Item[C]) -> Any:
        return (await self.show(call, [item]))[0]

    async def find(self, call: Call, item_id: UUID) -> Item[C]:
        catalogue = call.node.catalogue
        if item := await catalogue.get(self.kind, item_id, fresh=True):
            return item
        if SINGLETONS.get(self.kind) == item_id:
            return catalogue.only(self.kind)
        raise NotFound(self.kind.kind)

    def router(self, path: str) -> Router:
        return Router(path, route_handlers=self.routes())

    def routes(self) -> list[HTTPRouteHandler]:
        if self.kind in SINGLETONS:
            return self._item_routes("", lambda _: SINGLETONS[self.kind])
        item_routes = self._item_routes("/{item_id:uuid}", lambda call: call.path_params["item_id"])
        return [self.list_route(), *self._collection_routes(), *item_routes]

    # The handlers' annotations are values, made for this kind, which the type checker cannot follow.

    def list_route(self) -> HTTPRouteHandler:
        shown = self.shown

        @get("/", name=f"list_{self.noun}s", opt=self.reading)
        async def list_all(
            request: Call, name: str | None = None, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
        ) -> Page[shown]:  # type: ignore[valid-type]
            """Oldest first. With `name`, only the item of that name."""
            page = await self.page(request, window(limit, cursor), name)
            return Page(await self.show(request, page.items), page.next)

        return list_all

    def _collection_routes(self) -> list[HTTPRouteHandler]:
        kind: Any = self.kind
        shown, noun = self.shown, self.noun

        @post("/", name=f"create_{noun}", opt=self.writing)
        async def create_item(request: Call, data: kind) -> shown:  # type: ignore[valid-type]
            value = parsed(kind, fields := settable(kind, to_builtins(data)))
            await check_references(request.node.catalogue, fields, None)
            return await self.show_one(request, await self.create(request, value))  # type: ignore[no-any-return]

        @delete("/{item_id:uuid}", name=f"delete_{noun}", opt=self.writing)
        async def delete_item(request: Call, item_id: UUID, version: int | None = None) -> None:
            """With `version`, it is refused if someone changed the item since."""
            await self.remove(request, item_id, version)

        return [create_item, delete_item]

    def _item_routes(self, path: str, id_of: Callable[[Call], UUID]) -> list[HTTPRouteHandler]:
        shown, changes, noun = self.shown, self.changes, self.noun

        @get(f"{path}/", name=f"get_{noun}", opt=self.reading)
        async def get_item(request: Call) -> shown:  # type: ignore[valid-type]
            return await self.show_one(request, await self.find(request, id_of(request)))  # type: ignore[no-any-return]

        @patch(f"{path}/", name=f"update_{noun}", opt=self.writing)
        async def update_item(request: Call, data: changes) -> shown:  # type: ignore[valid-type]
            """Change the given fields. With `version`, it is refused if someone changed the item since."""
            return await self.change(request, id_of(request), data)  # type: ignore[no-any-return]

        @get(f"{path}/history", name=f"list_{noun}_history", opt=self.reading)
        async def list_history(request: Call, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None) -> Page[Revision]:
            return await history(request, await self.find(request, id_of(request)), limit, cursor)

        @post(f"{path}/roll-back", name=f"roll_back_{noun}", opt=self.writing, status_code=200)
        async def roll_back_item(request: Call, data: RollBack) -> shown:  # type: ignore[valid-type]
            """Save an earlier version again, as the newest."""
            return await self.roll_back(request, id_of(request), data)  # type: ignore[no-any-return]

        def switch(verb: str, enabled: bool) -> HTTPRouteHandler:
            @post(f"{path}/{verb}", name=f"{verb}_{noun}", opt=self.writing, status_code=200)
            async def switch_item(request: Call) -> shown:  # type: ignore[valid-type]
                return await self.change(request, id_of(request), changes(enabled=enabled))  # type: ignore[no-any-return]

            return switch_item

        routes = [get_item, update_item, list_history, roll_back_item]
        if "enabled" in self.kind.__struct_fields__:
            routes += [switch("enable", True), switch("disable", False)]
        return routes


async def with_secrets(call: Call, kind: type[C], item_id: UUID) -> Item[C]:
    """An item of a resident kind as it is now, for contacting the service that it describes."""
    catalogue = call.node.catalogue
    await catalogue.refresh()
    if item := catalogue.only(kind) if kind in SINGLETONS else catalogue.all(kind).get(item_id):
        return item
    raise NotFound(kind.kind)


async def as_of(call: Call, item: Item[C], version: int) -> Item[C]:
    """An earlier version of the item. A field that did not exist then has its default."""
    if version <= item.version:
        [event] = await call.node.log.events([(item.id, version)])
        if isinstance(event, ConfigurationSaved):
            return Item(item.id, version, parsed(type(item.value), event.value))
    raise NotFound("version")


async def history(call: Call, item: Item[Any], limit: int, cursor: str | None) -> Page[Revision]:
    after = window(limit, cursor).after
    last = min(after + limit, item.version)
    revisions = [
        _revision(record) async for records in call.node.log.read(item.id, after + 1, last) for record in records
    ]
    return Page(revisions, str(last) if last < item.version else None)


def _revision(record: Record) -> Revision:
    event = record.event
    value, secrets = (event.value, event.changed_secrets) if isinstance(event, ConfigurationSaved) else (None, ())
    return Revision(record.originator_version, record.at, record.actor_id, value, list(secrets))
