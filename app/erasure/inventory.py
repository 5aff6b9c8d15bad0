"""Finds the streams that a person owns."""

from collections import defaultdict
from collections.abc import AsyncIterator
from itertools import islice
from typing import NamedTuple
from uuid import UUID

import asyncpg
from msgspec import convert

from app.log.log import Log
from app.log.pages import PAGE
from app.log.queries import wrapped_keys
from app.views.projector import Projector
from domain.configuration import Configuration, ConfigurationSaved
from domain.erasure.holdings import ACCOUNT, OWNED, PART, Configured
from domain.erasure.orders import Subject, Target
from domain.errors import NotFound
from domain.identity.users import User
from projections import holdings

_ITEMS = (
    "select id, version from configuration join stream_keys on originator_id = id where kind = $1 order by position"
)


class Inventory(NamedTuple):
    log: Log
    views: Projector

    async def owner_of(self, subject: Subject, subject_id: UUID) -> UUID:
        """A person is their own. It answers also for what was deleted or erased."""
        pool = await self.views.settled()
        if subject == "person":
            if await pool.fetchval("select true from configuration where id = $1 and kind = $2", subject_id, User.kind):
                return subject_id
        elif holding := await holdings.find(pool, subject, subject_id):
            return target_of(holding).owner_id
        raise NotFound(subject)

    async def of(self, owner_id: UUID) -> list[Target]:
        """All that is not erased yet, whether or not the owner still sees it, in the order of erasure."""
        pool, targets = await self.views.settled(), []
        for owned in OWNED:
            if isinstance(owned, Configured):
                targets += await self._configured(owned, owner_id)
            else:
                targets += map(target_of, await holdings.of_owner(pool, owner_id, owned.kind))
        return await self.unerased([*targets, Target(ACCOUNT, owner_id, owner_id)])

    async def unerased(self, targets: list[Target]) -> list[Target]:
        unerased = await wrapped_keys(self.log.pool, [target.id for target in targets])
        return [target for target in targets if target.id in unerased]

    async def _configured(self, owned: Configured, owner_id: UUID) -> list[Target]:
        """Parts come first, since only their item says whose they are. One that others use too stays."""
        owners: dict[UUID, UUID | None] = {}
        users = defaultdict[UUID, set[UUID]](set)
        async for item_id, value in self._versions(owned.kind):
            owners[item_id] = owned.owner(value)
            for part in filter(None, owned.parts(value)):
                users[part].add(item_id)
        parts = sorted(part for part, ids in users.items() if all(owners[id] == owner_id for id in ids))
        items = [Target(owned.kind.kind, id, owner_id) for id, owner in owners.items() if owner == owner_id]
        return [*(Target(PART, part, owner_id) for part in parts), *items]

    async def _versions(self, kind: type[Configuration]) -> AsyncIterator[tuple[UUID, Configuration]]:
        """Every value that an unerased item has had, the oldest first."""
        items = await self.log.pool.fetch(_ITEMS, kind.kind)
        pointers = ((id, version) for id, last in items for version in range(1, last + 1))
        while page := list(islice(pointers, PAGE)):
            stored = await self.log.pick(page)
            for item_id, version in page:
                if isinstance(event := stored[item_id, version].record.event, ConfigurationSaved) and event.value:
                    yield UUID(bytes=item_id.bytes), convert(event.value, kind)


def target_of(holding: asyncpg.Record) -> Target:
    return Target(holding["kind"], UUID(bytes=holding["id"].bytes), UUID(bytes=holding["owner_id"].bytes))
