"""Saves and reads configuration of every kind, and keeps the small kinds in memory."""

import asyncio
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar
from uuid import UUID

from msgspec import ValidationError, convert, structs, to_builtins

from app.log.change import Change
from app.log.log import Log
from app.log.mapper import KEYLESS
from app.log.repository import Repository
from app.log.stream import Stream
from app.log.writer import CONFIGURATION, EVERYTHING
from domain import configuration, names
from domain.configuration import C, Configuration, ConfigurationRemoved, ConfigurationSaved, Item
from domain.errors import Invalid, NotFound
from domain.events import Code
from domain.settings import SETTINGS_ID, Settings

T = TypeVar("T")

_DEFAULT_SETTINGS = Item(SETTINGS_ID, 0, Settings())


class Catalogue:
    def __init__(self, log: Log, kinds: Sequence[type[Configuration]]) -> None:
        self._log = log
        self._streams = Repository(log, configuration.evolve, megabytes=32)
        self._names = Repository(log, names.evolve, megabytes=4)
        self._resident_kinds = {kind.kind: kind for kind in kinds if kind.resident}
        self._resident: dict[Code, dict[UUID, Item[Any]]] = defaultdict(dict)
        self._revisions: Counter[Code] = Counter()
        self._position = 0
        self._stale = True
        self._loading = asyncio.Lock()
        log.hint_listeners.append(self._hear)

    @property
    def settings(self) -> Settings:
        return self.settings_item.value

    @property
    def settings_item(self) -> Item[Settings]:
        return self.all(Settings).get(SETTINGS_ID, _DEFAULT_SETTINGS)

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
        holder_id = (await self._names.fresh(self._name_id(kind, name))).state
        return await self.get(kind, holder_id, fresh=True) if holder_id else None

    async def ever_existed(self, item_id: UUID) -> bool:
        return (await self._streams.fresh(item_id)).head.version > 0

    async def secrets(self, item_id: UUID) -> dict[str, str]:
        return await (await self._streams.get(item_id)).secrets()

    async def secret_names(self, item_ids: Sequence[UUID]) -> Mapping[UUID, list[str]]:
        held = defaultdict(list)
        sql = "select originator_id, name from secrets where originator_id = any($1)"
        for item_id, name in await self._log.pool.fetch(sql, item_ids):
            held[item_id].append(name)
        return held

    async def create(self, item_id: UUID, value: C, actor_id: UUID | None) -> Item[C]:
        fields = {name: field for name, field in to_builtins(value).items() if field is not None}
        return await self._save(type(value), item_id, fields, actor_id, expected_version=0, held=frozenset())

    async def update(
        self,
        kind: type[C],
        item_id: UUID,
        fields: dict[str, Any],
        actor_id: UUID | None,
        expected_version: int | None = None,
    ) -> Item[C]:
        """Changes the given fields. A secret that is not given is kept; one given as None is removed."""
        if kind is not Settings and not await self.get(kind, item_id, fresh=True):
            raise NotFound(kind.kind)
        held = frozenset(await self.secrets(item_id))
        return await self._save(kind, item_id, fields, actor_id, expected_version, held)

    async def remove(self, kind: type[C], item_id: UUID, actor_id: UUID | None) -> None:
        def decide(change: Change[ConfigurationSaved]) -> None:
            if change.state is None or change.state.kind != kind.kind:
                raise NotFound(kind.kind)
            self._rename(change, kind, change.state.value, {})
            change.add(ConfigurationRemoved(kind.kind))
            change.secrets = dict.fromkeys(kind.secret_fields)

        await self._streams.handle(item_id).change(decide, actor_id)
        await self.refresh()

    async def _save(
        self,
        kind: type[C],
        item_id: UUID,
        fields: dict[str, Any],
        actor_id: UUID | None,
        expected_version: int | None,
        held: frozenset[str],
    ) -> Item[C]:
        secrets = {name: fields[name] for name in kind.secret_fields if name in fields}
        public = {name: field for name, field in fields.items() if name not in secrets}

        def decide(change: Change[ConfigurationSaved]) -> Item[C]:
            configuration.check_version(change.version, expected_version)
            if change.version and change.state is None:
                raise NotFound(kind.kind)
            before = change.state.value if change.state else {}
            value = parsed(kind, before | public)
            if before:
                value.check_replaces(convert(before, kind), held.difference(secrets))
            stored = to_builtins(value, order="deterministic")
            stored = {name: field for name, field in stored.items() if name not in kind.secret_fields}
            if secrets or convert(stored, kind) != (before and convert(before, kind)):
                self._rename(change, kind, before, stored)
                change.add(ConfigurationSaved(kind.kind, tuple(map(Code, secrets)), stored))
                change.secrets = secrets
            return Item(item_id, change.version, value)

        item = await self._streams.handle(item_id).change(decide, actor_id)
        if kind.resident:
            await self.refresh()
        return item

    def _rename(self, change: Change[Any], kind: type[C], before: dict[str, Any], after: dict[str, Any]) -> None:
        old, new = before.get(kind.name_field or ""), after.get(kind.name_field or "")
        if old and new and names.canonical(old) == names.canonical(new):
            return
        if old:
            change.also(self._name(kind, old)).add(names.NameReleased())
        if new:
            name = change.also(self._name(kind, new))
            name.add(*names.claim(name.state, change.stream.id, new))

    def _name(self, kind: type[C], name: str) -> Stream[UUID]:
        return self._names.handle(self._name_id(kind, name))

    def _name_id(self, kind: type[C], name: str) -> UUID:
        return self._log.keys.id_for(f"name of {kind.kind}", names.canonical(name).encode())

    async def _load_changes(self) -> None:
        while rows := await self._log.pool.fetch(
            """select notification_id, originator_id, originator_version, topic, state from events
            where topic like 'configuration.%' and notification_id > $1 order by notification_id limit 1000""",
            self._position,
        ):
            changed = {row[1]: KEYLESS.read(row[1], row[2], row[3], row[4]).event for row in rows}
            for item_id, event in changed.items():
                assert isinstance(event, ConfigurationSaved | ConfigurationRemoved)
                if kind := self._resident_kinds.get(event.kind):
                    await self._load(kind, item_id)
                    self._revisions[kind.kind] += 1
            self._position = rows[-1][0]

    async def _load(self, kind: type[C], item_id: UUID) -> None:
        item = await self.get(kind, item_id, fresh=True)
        if item is None:
            self._resident[kind.kind].pop(item_id, None)
            return
        secrets = await self.secrets(item_id) if kind.secret_fields else {}
        if kind.secret_fields and item != await self.get(kind, item_id, fresh=True):
            # A new key must never meet an old address. The newer event is further on in the log.
            return
        self._resident[kind.kind][item_id] = Item(item_id, item.version, structs.replace(item.value, **secrets))

    def _hear(self, hint: str) -> None:
        self._stale |= hint in (CONFIGURATION, EVERYTHING)


def parsed(kind: type[C], fields: dict[str, Any]) -> C:
    try:
        return convert(fields, kind)
    except ValidationError as error:
        raise Invalid("request.invalid", str(error)) from None
