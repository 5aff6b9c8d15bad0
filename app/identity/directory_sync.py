"""Reads each directory on its schedule, so that leavers lose their access without signing in."""

import asyncio
import contextlib
from datetime import timedelta
from typing import NamedTuple

from msgspec import Struct, structs

from app.configuration.listing import every_item
from app.identity import ldap
from app.identity.linked_accounts import LinkedAccounts
from app.log.log import Log
from app.views.projector import Projector
from domain.configuration import Item
from domain.errors import Conflict, NotFound, Unavailable
from domain.identity.providers import Directory, link_of
from domain.identity.users import User


class Synced(Struct):
    accounts: int
    changed: int = 0
    refused: int = 0


class DirectorySync(NamedTuple):
    log: Log
    views: Projector
    linked: LinkedAccounts

    async def run_due(self) -> None:
        await self.linked.catalogue.settle()
        for directory in list(self.linked.catalogue.all(Directory).values()):
            if directory.value.enabled and await self._claim(directory):
                try:
                    await self.run(directory)
                except Unavailable as error:
                    await self.linked.audit.record(None, "directory.sync_failed", directory.id, reason=error.message)

    async def run(self, directory: Item[Directory]) -> Synced:
        # The accounts are read first, so whatever changes one meanwhile knows more than we do, and wins.
        accounts = [
            (user, link)
            async for user in every_item(self.log, self.views, User)
            if (link := user.value.link) and link.provider_id == directory.id
        ]
        people = await ldap.look_up(directory.value, [link.subject for _, link in accounts])
        synced = Synced(len(accounts))
        for user, link in accounts:
            await asyncio.sleep(0)  # an account that is in step awaits nothing
            person = people.get(link.subject)
            wanted = link_of(directory, person) if person else structs.replace(link, roles=frozenset())
            with contextlib.suppress(Conflict, NotFound):
                after = await self.linked.follow(user, wanted, person)
                synced.refused += after is None
                synced.changed += after is not None and after.version != user.version
        return synced

    async def _claim(self, directory: Item[Directory]) -> bool:
        return bool(
            await self.log.pool.fetchval(
                """insert into directory_syncs values ($1, now()) on conflict (directory_id) do update
                set started_at = now() where directory_syncs.started_at < now() - $2::interval returning true""",
                *(directory.id, timedelta(minutes=directory.value.sync_minutes)),
            )
        )
