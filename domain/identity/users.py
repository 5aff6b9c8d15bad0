"""Accounts."""

from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from msgspec import Meta, Struct, structs

from domain.configuration import Configuration, Name, Occasion
from domain.errors import Conflict, Invalid
from domain.events import Code
from domain.names import visible

Password = Annotated[str, Meta(min_length=8, max_length=1024)]
RoleNames = Annotated[frozenset[Name], Meta(max_length=100)]


class Link(Struct, frozen=True):
    """Ties an account to a person at an identity provider, and remembers what came from there."""

    provider_id: UUID
    subject: str
    roles: frozenset[str] = frozenset()
    department_id: UUID | None = None
    left: bool = False
    """The account is disabled because the provider no longer admits the person."""


class User(Configuration, frozen=True):
    kind = Code("user")
    name_field = "username"
    secret_fields = ("password",)
    managed_fields = ("link", "generation", "password_reset_at")
    resident = False

    username: Name
    password: Password | None = None
    roles: RoleNames = frozenset({"user"})
    department_id: UUID | None = None
    enabled: bool = True
    display_name: Name | None = None
    email: Name | None = None
    link: Link | None = None
    generation: int = 0
    """Sessions and tokens are good only for the generation that they were made in."""
    password_reset_at: datetime | None = None
    """When someone else last set the password. It stays until the owner chooses another."""

    def saved(self, before: Self | None, occasion: Occasion) -> Self:
        if self.username != visible(self.username):
            raise Invalid("user.bad_name", "A user name cannot hold control or invisible characters.")
        if before is None:
            return structs.replace(self, generation=occasion.version)
        user = self
        if "password" in occasion.secrets:
            if self.link:
                raise Invalid("user.not_local", "This account signs in elsewhere, and has no password here.")
            if occasion.by_itself and not occasion.secrets["password"]:
                raise own_access_refused()
            reset_at = None if occasion.by_itself else occasion.at
            user = structs.replace(user, generation=occasion.version, password_reset_at=reset_at)
        if before.enabled and not self.enabled:
            user = structs.replace(user, generation=occasion.version)
        return user

    def is_flagged(self, before: Self | None, changed: frozenset[str]) -> bool:
        granted = self.roles - (before.roles if before else {"user"})
        return bool(granted) or ("password_reset_at" in changed and self.password_reset_at is not None)


def own_access_refused() -> Conflict:
    return Conflict("user.own_access", "You cannot take away your own access. Another administrator can.")
