"""Roles that an organisation defines beside the built-in ones."""

from typing import Annotated, Self

from msgspec import Meta

from domain.configuration import Configuration, Name
from domain.errors import Invalid
from domain.events import Code
from domain.identity.permissions import BUILT_IN_ROLES, Permission
from domain.names import canonical


class CustomRole(Configuration, frozen=True):
    kind = Code("role")
    flagged_fields = ("permissions", "enabled")

    name: Name
    permissions: frozenset[Permission]
    description: Annotated[str, Meta(max_length=2000)] = ""
    enabled: bool = True

    def __post_init__(self) -> None:
        if canonical(self.name) in BUILT_IN_ROLES:
            raise ValueError(f"“{self.name}” is a built-in role")

    @property
    def grants(self) -> frozenset[Permission]:
        return self.permissions if self.enabled else frozenset()

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        if self.name != before.name:
            raise Invalid("role.name_fixed", "Accounts hold a role by its name, so the name cannot change.")
