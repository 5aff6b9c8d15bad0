"""Searches accounts. Their names are sealed in the database, so a node reads them into memory at its first search."""

import asyncio
from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from msgspec import Struct

from app.configuration.listing import changes_after, items_at
from app.log.log import Log
from domain.configuration import Item
from domain.identity.authority import Standing
from domain.identity.users import User
from domain.names import canonical


class Wanted(NamedTuple):
    """None means any."""

    text: str = ""
    role: str | None = None
    department_ids: Collection[UUID] | None = None
    enabled: bool | None = None

    def admits(self, standing: Standing) -> bool:
        return (
            (self.role is None or self.role in standing.roles)
            and (self.department_ids is None or standing.department_id in self.department_ids)
            and self.enabled in (None, standing.enabled)
        )


class _Entry(Struct, gc=False):
    pointer: tuple[UUID, int]
    text: str
    standing: int
    """A place in the roster's standings. Many accounts share one, so a search judges it once."""


class Roster:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._entries: dict[UUID, _Entry] = {}
        self._standings: dict[Standing, int] = {}
        self._position = 0
        self._loading = asyncio.Lock()

    async def search(self, wanted: Wanted) -> list[tuple[UUID, int]]:
        """Ids and versions, oldest account first. Each word may stand anywhere, since Chinese marks no word's end."""
        await self._catch_up()
        admitted = [wanted.admits(standing) for standing in self._standings]
        found = [entry for entry in self._entries.values() if admitted[entry.standing]]
        for word in set(canonical(wanted.text).split()):
            found = [entry for entry in found if word in entry.text]
        return [entry.pointer for entry in found]

    async def _catch_up(self) -> None:
        async with self._loading:
            async for position, changes in changes_after(self._log, self._position):
                pointers = [pointer for pointer, kind in changes.items() if kind == User.kind]
                present = {user.id: self._entry(user) for user in await items_at(self._log, User, pointers)}
                for user_id in {user_id for user_id, _ in pointers} - present.keys():
                    self._entries.pop(user_id, None)
                self._entries |= present
                self._position = position

    def _entry(self, item: Item[User]) -> _Entry:
        user = item.value
        text = canonical("\n".join(filter(None, (user.username, user.display_name, user.email))))
        standing = Standing(user.roles, user.enabled, user.department_id)
        return _Entry((item.id, item.version), text, self._standings.setdefault(standing, len(self._standings)))
