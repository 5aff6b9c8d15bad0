"""Decides whether a bearer may pass. Letting one in takes no query, and no refusal rests on a cache."""

from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

from app.configuration.catalogue import Catalogue
from app.identity.bearers import Bearer
from app.identity.sessions import Sessions
from app.log.origin import origin
from domain.configuration import Item
from domain.errors import NotFound, Unauthenticated
from domain.identity.permissions import Permission
from domain.identity.providers import PROVIDER_KINDS, IdentityProvider
from domain.identity.users import User


class Gate(NamedTuple):
    catalogue: Catalogue
    sessions: Sessions

    async def user_of(self, bearer: Bearer, wanted: Permission | None = None) -> Item[User]:
        """The caller. If they lack `wanted` after this, they lack it in the log too."""
        if await self.sessions.is_open(bearer):
            for fresh in False, True:
                user = await self._active(bearer.user_id, fresh)
                current = user and user.value.generation == bearer.generation
                if user and current and (fresh or not wanted or wanted in self.permissions(user, bearer)):
                    return user
        raise sign_in_required()

    def permissions(self, user: Item[User], bearer: Bearer) -> frozenset[Permission]:
        held = self.catalogue.permissions(user.value)
        return held if bearer.scopes is None else held & bearer.scopes

    async def may_go_on(self, started_as: Item[User], with_agent: bool) -> bool:
        """Asked about each active run. Its tools, models and agent follow from its owner's roles and department."""
        then = started_as.value
        needed = {Permission.CHAT, Permission.AGENT_READ} if with_agent else {Permission.CHAT}
        for fresh in False, True:
            if user := await self._active(started_as.id, fresh):
                now = user.value
                stayed = then.department_id in (None, *self.catalogue.ancestry(now.department_id).ids)
                if stayed and then.roles <= now.roles and needed <= self.catalogue.permissions(now):
                    return True
        return False

    def provider(self, provider_id: UUID) -> Item[IdentityProvider] | None:
        """The provider, if it is enabled."""
        for kind in PROVIDER_KINDS:
            if (provider := self.catalogue.all(kind).get(provider_id)) and provider.value.enabled:
                return provider
        return None

    async def _active(self, user_id: UUID, fresh: bool) -> Item[User] | None:
        await (self.catalogue.refresh() if fresh else self.catalogue.settle())
        user = await self.catalogue.get(User, user_id, fresh=fresh)
        if user and user.value.enabled and (not user.value.link or self.provider(user.value.link.provider_id)):
            return user
        return None


async def attribute_to(catalogue: Catalogue, user_id: UUID) -> None:
    """Where the request in hand came from is to be erased with this person, unless they are erased already."""
    with suppress(NotFound):
        origin.set(origin.get()._replace(person=(user_id, await catalogue.cipher(user_id))))


def sign_in_required() -> Unauthenticated:
    return Unauthenticated("auth.required", "Sign in first.")
