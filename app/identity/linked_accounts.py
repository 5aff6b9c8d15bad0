"""Makes the accounts of people whom a provider vouches for, and keeps them in step with it."""

from typing import Any, NamedTuple

from msgspec import structs

from app.configuration.catalogue import Catalogue
from app.configuration.editor import Edit
from app.identity.gate import attribute_to
from app.identity.sessions import Sessions
from app.log.audit import Audit
from app.log.keys import Keys
from domain.configuration import Item, parsed, public_fields
from domain.errors import Conflict, Forbidden, Invalid
from domain.identity.providers import IdentityProvider, Person, as_name, following, link_of
from domain.identity.users import Link, User

_ATTEMPTS = 5


class LinkedAccounts(NamedTuple):
    catalogue: Catalogue
    sessions: Sessions
    audit: Audit
    keys: Keys

    async def update(self, provider: Item[IdentityProvider], person: Person) -> Item[User] | None:
        """The person's account, made now if need be. None if they have none, and are not to get one."""
        user_id = self.keys.id_for("linked account", provider.id.bytes + person.subject.encode())
        while await self.catalogue.is_erased(user_id):  # someone who was erased and comes back begins anew
            user_id = self.keys.id_for("linked account", user_id.bytes)
        await attribute_to(self.catalogue, user_id)
        link = link_of(provider, person)
        name = as_name(person.username) or user_id.hex[:8]
        username = name
        for _ in range(_ATTEMPTS):
            user = await self.catalogue.get(User, user_id, fresh=True)
            if not (user or link.roles):
                return None
            try:
                return await self.follow(user or Item(user_id, 0, User(username, roles=frozenset())), link, person)
            except Conflict as conflict:
                if conflict.code == "name.taken":  # by someone else: a name never joins two people
                    username = f"{name}~{user_id.hex[:6]}"
        raise Conflict("configuration.changed", "The account could not be saved. Try again.")

    async def follow(self, user: Item[User], link: Link, person: Person | None) -> Item[User] | None:
        """Where a rule refuses what the provider would grant, what it took away is still taken."""
        held = user.value.link or Link(link.provider_id, link.subject)
        modest = structs.replace(link, roles=link.roles & (held.roles | {"user"}), department_id=held.department_id)
        for attempt in dict.fromkeys([link, modest]):
            try:
                return await self._save(user, attempt, person)
            except (Conflict, Forbidden, Invalid) as refusal:
                if refusal.code in ("configuration.changed", "name.taken"):
                    raise
                await self.audit.record(None, "user.sync_refused", user.id, reason=refusal.message)
        await self.sessions.end(user.id)  # the account must keep its roles, but its holder is not to use them
        return None

    async def _save(self, user: Item[User], link: Link, person: Person | None) -> Item[User]:
        fields: dict[str, Any] = following(user.value, link) | {"username": user.value.username}
        if person:
            fields |= {"display_name": as_name(person.display_name), "email": as_name(person.email)}
        if user.version and parsed(User, public_fields(user.value) | fields) == user.value:
            return user
        edit = Edit(User, user.id, fields, user.version or None, may_create=not user.version)
        return (await self.catalogue.save([edit], None))[0]
