"""The one place where configuration is saved, and so where its rules hold, whoever asks."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

from msgspec import convert

from app.log.change import Change
from app.log.log import Log
from app.log.origin import origin
from app.log.repository import Repository
from domain import configuration, names
from domain.configuration import Configuration, ConfigurationRemoved, ConfigurationSaved, Item, Occasion
from domain.errors import NotFound
from domain.events import Code
from domain.identity import authority
from domain.identity.authority import AUTHORITY_ID, GOVERNED, Amend, Authority


class Edit(NamedTuple):
    kind: type[Configuration]
    item_id: UUID
    fields: dict[str, Any] | None
    """Those to change, or None to remove the item."""
    expected_version: int | None = None
    may_create: bool = False


class Editor:
    def __init__(self, log: Log, streams: Repository[ConfigurationSaved]) -> None:
        self.authority = Repository(log, authority.evolve, megabytes=1).handle(AUTHORITY_ID)
        self._keys = log.keys
        self._streams = streams
        self._names = Repository(log, names.evolve, megabytes=4)
        self._governing = asyncio.Lock()

    async def apply(self, edits: Sequence[Edit], actor_id: UUID | None) -> list[Item[Any]]:
        streams = [self._streams.handle(edit.item_id) for edit in edits]
        for edit, stream in zip(edits, streams, strict=True):
            if stream.stale and not edit.may_create:
                await stream.refresh()
        governed = any(edit.kind in GOVERNED for edit in edits)
        async with self._governing if governed else nullcontext():  # they would only conflict with each other
            return await streams[0].change(partial(self._decide, edits, governed), actor_id)

    async def holder_of(self, kind: type[Configuration], name: str) -> UUID | None:
        return (await self._names.fresh(self._name_id(kind, name))).state

    def _decide(self, edits: Sequence[Edit], governed: bool, root: Change[ConfigurationSaved]) -> list[Item[Any]]:
        # Every stream joins before anything can refuse, so that a refusal is confirmed against them all.
        changes = [root, *(root.also(self._streams.handle(edit.item_id)) for edit in edits[1:])]
        rules = root.also(self.authority) if governed else None
        items = []
        for edit, change in zip(edits, changes, strict=True):
            before, after = _edit(edit, change)
            self._rename(root, edit, before, after)
            if rules:
                amend = Amend(edit.item_id, before, after, root.actor_id, root.at)
                rules.add(*amend.decide(rules.state or Authority()))
            if after:
                items.append(Item(edit.item_id, change.version, after))
        if rules and rules.state and rules.records:
            events = [record.event for record in rules.records]
            authority.check(self.authority.state or Authority(), rules.state, events)
        return items

    def _rename(self, root: Change[Any], edit: Edit, before: Configuration | None, after: Configuration | None) -> None:
        old, new = (getattr(value, edit.kind.name_field or "", None) for value in (before, after))
        if old and new and names.canonical(old) == names.canonical(new):
            return
        if old:
            root.also(self._names.handle(self._name_id(edit.kind, old))).add(names.NameReleased())
        if new:
            name = root.also(self._names.handle(self._name_id(edit.kind, new)))
            name.add(*names.claim(name.state, edit.item_id, new))

    def _name_id(self, kind: type[Configuration], name: str) -> UUID:
        return self._keys.id_for(f"name of {kind.kind}", names.canonical(name).encode())


def _edit(edit: Edit, change: Change[ConfigurationSaved]) -> tuple[Configuration | None, Configuration | None]:
    """Returns the item's value before and after."""
    kind, saved = edit.kind, change.state
    if (saved and saved.kind != kind.kind) or not (saved or edit.may_create):
        raise NotFound(kind.kind)
    configuration.check_version(change.version, edit.expected_version)
    before = convert(saved.value, kind) if saved else None
    if edit.fields is None:
        change.add(ConfigurationRemoved(kind.kind, trace=origin.get().trace()))
        change.secrets = dict.fromkeys(kind.secret_fields)
        return before, None

    secrets = {name: edit.fields[name] for name in kind.secret_fields if name in edit.fields}
    kept = frozenset(saved.held_secrets if saved else ()).difference(secrets)
    old = configuration.public_fields(before) if before else {}
    after = configuration.parsed(kind, old | {name: edit.fields[name] for name in edit.fields.keys() - secrets})
    if before:
        after.check_replaces(before, kept)
    after = after.saved(before, Occasion(change.at, change.version + 1, change.actor_id == edit.item_id, secrets))
    new = configuration.public_fields(after)
    changed = configuration.differences(old, new) | {name: "set" if secrets[name] else "removed" for name in secrets}
    if changed or not before:
        held = tuple(map(Code, sorted(kept.union(filter(secrets.get, secrets)))))
        details = {f"changed.{name}": text for name, text in changed.items()}
        trace, flagged = origin.get().trace(), after.is_flagged(before, frozenset(changed))
        change.add(
            ConfigurationSaved(kind.kind, tuple(map(Code, secrets)), new, held, flagged, trace=trace, details=details)
        )
        change.secrets = secrets
    return before, after
