"""The document system's address, and each person's own account there."""

from typing import Annotated, Self
from uuid import UUID

from msgspec import Meta, Struct

from domain.addresses import Address, check_host
from domain.configuration import Configuration, Occasion
from domain.events import Code
from domain.models.profiles import Certificates

DOCUMENT_SYSTEM_ID = UUID("00000000-0000-4000-8000-00000000a001")


class DocumentSystem(Configuration, frozen=True):
    """A kind with exactly one item. It is off while `url` is null."""

    kind = Code("document_system")
    name_field = None
    area = "tool"

    url: Address | None = None
    """The WebDAV root. `{username}` in its path stands for each person's name there."""
    ca_certificate: Certificates | None = None

    def saved(self, before: Self | None, occasion: Occasion) -> Self:
        check_host(self.url)
        return self


class Login(Struct, frozen=True, forbid_unknown_fields=True):
    """It is sealed whole, so a password can never be paired with an address that its owner did not see."""

    url: str
    username: Annotated[str, Meta(max_length=200, pattern=r"^[^:/\\\x00-\x1f]+$")]
    password: Annotated[str, Meta(min_length=1, max_length=1024)]


class OaAccount(Configuration, frozen=True):
    kind = Code("oa_account")
    name_field = None
    secret_fields = ("login",)
    resident = False

    owner_id: UUID
    login: str | None = None
    """A `Login` in JSON."""

    @property
    def portable(self) -> bool:
        return False
