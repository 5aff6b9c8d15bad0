"""The routes that every kind of configuration gets, with schemas derived from its Struct."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Generic
from uuid import UUID, uuid4

from litestar import Router, delete, get, patch, post
from msgspec import UNSET, Struct, UnsetType, convert, defstruct, structs, to_builtins

from app.api.call import Call
from app.api.paging import DEFAULT_LIMIT, Cursor, Limit, window
from domain.configuration import C, ConfigurationSaved, Item
from domain.errors import NotFound
from domain.events import Record
from projections import configuration
from projections.tables import Page

MASK = "********"
"""Stands for a stored secret. Sending it back keeps the secret."""


class Revision(Struct):
    version: int
    at: datetime
    actor_id: UUID | None
    value: dict[str, Any] | None
    changed_secrets: list[str]


class Resource(Generic[C]):
    """Subclass this where a kind needs more than saving."""

    def __init__(self, kind: type[C]) -> None:
        self.kind = kind
        name, fields = kind.__name__, [(field.name, field.type) for field in structs.fields(kind)]
        self.shown: Any = defstruct(f"Saved{name}", [("id", UUID), ("version", int), *fields])
        optional = [(field, annotation | UnsetType, UNSET) for field, annotation in [("version", int), *fields]]
        self.changes: Any = defstruct(f"{name}Changes", optional, forbid_unknown_fields=True)

    async def create(self, call: Call, value: C) -> Item[C]:
        return await call.node.catalogue.create(uuid4(), value, call.user.id)

    async def update(self, call: Call, item_id: UUID, fields: dict[str, Any], version: int | None) -> Item[C]:
        return await call.node.catalogue.update(self.kind, item_id, fields, call.user.id, version)

    async def remove(self, call: Call, item_id: UUID) -> None:
        await call.node.catalogue.remove(self.kind, item_id, call.user.id)

    async def change(self, call: Call, item_id: UUID, changes: Struct) -> Any:
        fields = to_builtins(changes)
        for name in self.kind.secret_fields:
            if fields.get(name) == MASK:
                del fields[name]
        version = fields.pop("version", None)
        return (await self.show(call, [await self.update(call, item_id, fields, version)]))[0]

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

    async def find(self, call: Call, item_id: UUID) -> Item[C]:
        if item := await call.node.catalogue.get(self.kind, item_id, fresh=True):
            return item
        raise NotFound(self.kind.kind)

    def router(self, path: str) -> Router:
        # The handlers' annotations are values, made for this kind, which the type checker cannot follow.
        kind: Any = self.kind
        shown, changes, noun = self.shown, self.changes, self.kind.kind

        @get("/", name=f"list_{noun}s")
        async def list_items(request: Call, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None) -> Page[shown]:  # type: ignore[valid-type]
            node = request.node
            page = await configuration.of_kind(await node.views.settled(), noun, window(limit, cursor))
            stored = await node.log.pick((row["id"], row["version"]) for row in page.items)
            items = [self._item(stored[row["id"], row["version"]].record) for row in page.items]
            return Page(await self.show(request, items), page.next)

        @post("/", name=f"create_{noun}")
        async def create_item(request: Call, data: kind) -> shown:  # type: ignore[valid-type]
            return (await self.show(request, [await self.create(request, data)]))[0]  # type: ignore[no-any-return]

        @get("/{item_id:uuid}", name=f"get_{noun}")
        async def get_item(request: Call, item_id: UUID) -> shown:  # type: ignore[valid-type]
            return (await self.show(request, [await self.find(request, item_id)]))[0]  # type: ignore[no-any-return]

        @patch("/{item_id:uuid}", name=f"update_{noun}")
        async def update_item(request: Call, item_id: UUID, data: changes) -> shown:  # type: ignore[valid-type]
            """Change the given fields. With `version`, it is refused if someone changed the item since."""
            return await self.change(request, item_id, data)  # type: ignore[no-any-return]

        @delete("/{item_id:uuid}", name=f"delete_{noun}")
        async def delete_item(request: Call, item_id: UUID) -> None:
            await self.remove(request, item_id)

        @get("/{item_id:uuid}/history", name=f"list_{noun}_history")
        async def list_history(
            request: Call, item_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
        ) -> Page[Revision]:
            return await history(request, await self.find(request, item_id), limit, cursor)

        return Router(path, route_handlers=[list_items, create_item, get_item, update_item, delete_item, list_history])

    def _item(self, record: Record) -> Item[C]:
        assert isinstance(record.event, ConfigurationSaved)
        return Item(record.originator_id, record.originator_version, convert(record.event.value, self.kind))


async def history(call: Call, item: Item[Any], limit: int, cursor: str | None) -> Page[Revision]:
    after = window(limit, cursor).after
    last = min(after + limit, item.version)
    revisions = [
        Revision(record.originator_version, record.at, record.actor_id, event.value, list(event.changed_secrets))
        async for records in call.node.log.read(item.id, after + 1, last)
        for record in records
        if isinstance(event := record.event, ConfigurationSaved)
    ]
    return Page(revisions, str(last) if last < item.version else None)
