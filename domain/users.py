"""Accounts and their roles."""

from enum import StrEnum
from typing import Annotated
from uuid import UUID

from msgspec import Meta

from domain.configuration import Configuration, Name
from domain.events import Code

Password = Annotated[str, Meta(min_length=8, max_length=1024)]


class Role(StrEnum):
    USER = "user"
    ADMIN = "admin"
    AUDITOR = "auditor"


class User(Configuration, frozen=True):
    kind = Code("user")
    name_field = "username"
    secret_fields = ("password",)
    resident = False

    username: Name
    password: Password | None = None
    roles: frozenset[Role] = frozenset({Role.USER})
    department_id: UUID | None = None
    enabled: bool = True
