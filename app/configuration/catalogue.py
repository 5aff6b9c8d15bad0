"""Reads and saves configuration of every kind, and keeps the small kinds in memory."""

import asyncio
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar
from uuid import UUID

from eventsourcing.persistence import Cipher
from msgspec import convert, structs, to_builtins

from app.configuration.editor import Edit, Editor
from app.configuration.listing import changes_after
from app.log.log import Log
from app.log.repository import Repository
from app.log.writer import CONFIGURATION, EVERYTHING
from domain import configuration
from domain.configuration import C, Configuration, ConfigurationSaved, Item
from domain.erasure.retention import RETENTION_ID, Retention
from domain.events import Code
from domain.identity import departments
from domain.identity.authority import GOVERNED
from domain.identity.departments import Ancestry, Department
from domain.identity.permissions import Permission, granted
from domain.identity.roles import CustomRole
from domain.identity.security import SECURITY_ID, Security
from domain.identity.users import User
from domain.oa.settings import DOCUMENT_SYSTEM_ID, DocumentSystem
from domain.settings import SETTINGS_ID, Settings
from domain.tools.web_search import WEB_SEARCH_ID, WebSearch

T = TypeVar("T")

SINGLETONS: Mapping[type[Configuration], UUID] = {
    Settings: SETTINGS_ID,
    Security: SECURITY_ID,
    DocumentSystem: DOCUMENT_SYSTEM_ID,
    WebSearch: WEB_SEARCH_ID,
    Retention: RETENTION_ID,
}
"""The kinds with exactly one item. Until it is first saved, it has its defaults."""
_DEFAULTS: Mapping[type[Configuration], Item[Any]] = {kind: Item(id, 0, kind()) for kind, id in SINGLETONS.items()}


class Catalogue:
    def __init__(self, log: Log, kinds: Sequence[type[Configuration]]) -> None:
        self.kinds: Mapping[str, type[Configuration]] = {kind.kind: kind for kind in (*GOVERNED, *kinds)}
        self._log = log
        self._streams = Repository(log, configuration.evolve, megabytes=64)
        self.editor = Editor(log, self._streams)
        self._resident: dict[Code, dict[UUID, Item[Any]]] = defaultdict(dict)
        self._revisions: Counter[Code] = Counter()
        self._granted: dict[frozenset[str], frozenset[Permission]] = {}
        self._position = 0
        self._stale = True
        self._loading = asyncio.Lock()
        log.hint_listeners.append(self._hear)

    @property
    def settings(self) -> Settings:
        return self.settings_item.value

    @property
    def settings_item(self) -> Item[Settings]:
        return self.only(Settings)

    @property
    def security(self) -> Security:
        return self.only(Security).value

    def only(self, kind: type[C]) -> Item[C]:
        default = _DEFAULTS[kind]
        return self.all(kind).get(default.id, default)

    def permissions(self, user: User) -> frozenset[Permission]:
        """What the account's roles grant. An API token may carry less: see `Call.permissions`."""
        if not user.enabled:
            return frozenset()
        if user.roles not in self._granted:
            custom = {role.value.name: role.value.grants for role in self.all(CustomRole).values()}
            self._granted[user.roles] = granted(user.roles, custom)
        return self._granted[user.roles]

    def ancestry(self, department_id: UUID | None) -> Ancestry:
        return departments.ancestry(self.all(Department), department_id)

    def all(self, kind: type[C]) -> Mapping[UUID, Item[C]]:
        """The items of a resident kind, with their secrets, oldest first."""
        return self._resident[kind.kind]

    def derived(self, kind: type[C], compute: Callable[[Mapping[UUID, Item[C]]], T]) -> Callable[[], T]:
        """Remembers what `compute` makes of the items of a resident kind, until one of them changes."""
        remembered = functools.lru_cache(1)(lambda _: compute(self.all(kind)))
        return lambda: remembered(self._revisions[kind.kind])

    async def settle(self) -> None:
        """Takes in what this node has been told of."""
        if self._stale or self._loading.locked():
            await self.refresh()

    async def refresh(self) -> None:
        """Takes in all that is in the log now."""
        async with self._loading:
            self._stale = False
            try:
                await self._load_changes()
            except BaseException:
                self._stale = True
                raise

    async def get(self, kind: type[C], item_id: UUID, *, fresh: bool = False) -> Item[C] | None:
        """One item, without its secrets."""
        stream = await (self._streams.fresh if fresh else self._streams.get)(item_id)
        if stream.state is None or stream.state.kind != kind.kind:
            return None
        if stream.memo is None or stream.memo.version != stream.head.version:
            stream.memo = Item(item_id, stream.head.version, convert(stream.state.value, kind))
        item: Item[C] = stream.memo
        return item

    async def named(self, kind: type[C], name: str) -> Item[C] | None:
        holder_id = await self.editor.holder_of(kind, name)
        return await self.get(kind, holder_id, fresh=True) if holder_id else None

    async def ever_existed(self, item_id: UUID) -> bool:
        return (await self._streams.fresh(item_id)).head.version > 0

    async def is_erased(self, item_id: UUID) -> bool:
        return (await self._streams.fresh(item_id)).erased

    async def secrets(self, item_id: UUID) -> dict[str, str]:
        return await (await self._streams.get(item_id)).secrets()

    async def cipher(self, item_id: UUID) -> Cipher:
        """For text that belongs to the item but is kept elsewhere."""
        return (await self._streams.get(item_id)).cipher

    async def secret_names(self, item_ids: Sequence[UUID]) -> Mapping[UUID, list[str]]:
        held = defaultdict(list)
        sql = "select originator_id, name from secrets where originator_id = any($1)"
        for item_id, name in await self._log.pool.fetch(sql, item_ids):
            held[item_id].append(name)
        return held

    async def create(self, item_id: UUID, value: C, actor_id: UUID | None) -> Item[C]:
        fields = {name: field for name, field in to_builtins(value).items() if field or name not in value.secret_fields}
        return (await self.save([Edit(type(value), item_id, fields, expected_version=0, may_create=True)], actor_id))[0]

    async def update(
        self,
        kind: type[C],
        item_id: UUID,
        fields: dict[str, Any],
        actor_id: UUID | None,
        expected_version: int | None = None,
    ) -> Item[C]:
        """Changes the given fields. A secret that is not given is kept; one given as None is removed."""
        edit = Edit(kind, item_id, fields, expected_version, may_create=SINGLETONS.get(kind) == item_id)
        return (await self.save([edit], actor_id))[0]

    async def remove(
        self, kind: type[C], item_id: UUID, actor_id: UUID | None, expected_version: int | None = None
    ) -> None:
        await self.save([Edit(kind, item_id, None, expected_version)], actor_id)

    async def save(self, edits: Sequence[Edit], actor_id: UUID | None) -> list[Item[Any]]:
        """Makes all the edits or none. Returns the items that were not removed."""
        items = await self.editor.apply(edits, actor_id)
        if any(edit.kind.resident for edit in edits):
            await self.refresh()
        return items

    async def _load_changes(self) -> None:
        async for position, changes in changes_after(self._log, self._position):
            changed = {at: kind for at, name in changes.items() if (kind := self.kinds.get(name)) and kind.resident}
            stored = await self._log.pick(pointer for pointer, kind in changed.items() if not kind.secret_fields)
            for (item_id, version), kind in changed.items():
                if kind.secret_fields:
                    await self._load_with_secrets(kind, item_id)
                elif isinstance(saved := stored[item_id, version].record.event, ConfigurationSaved) and saved.value:
                    self._resident[kind.kind][item_id] = Item(item_id, version, convert(saved.value, kind))
                else:  # removed or erased
                    self._resident[kind.kind].pop(item_id, None)
                self._revisions[kind.kind] += 1
                self._granted.clear()
            self._position = position

    async def _load_with_secrets(self, kind: type[C], item_id: UUID) -> None:
        item = await self.get(kind, item_id, fresh=True)
        if item is None:
            self._resident[kind.kind].pop(item_id, None)
            return
        secrets = await self.secrets(item_id)
        if item != await self.get(kind, item_id, fresh=True):
            # A new key must never meet an old address. The newer event is further on in the log.
            return
        self._resident[kind.kind][item_id] = Item(item_id, item.version, structs.replace(item.value, **secrets))

    def _hear(self, hint: str) -> None:
        self._stale |= hint in (CONFIGURATION, EVERYTHING)
