"""The document system's address, and each person's own account there."""

from typing import Annotated
from uuid import UUID

from msgspec import Meta, Struct

from domain.addresses import Address, Certificates, is_address
from domain.configuration import Configuration
from domain.events import Code

DOCUMENT_SYSTEM_ID = UUID("00000000-0000-4000-8000-00000000a001")


class DocumentSystem(Configuration, frozen=True):
    """A kind with exactly one item. It is off while `url` is null."""

    kind = Code("document_system")
    name_field = None
    area = "tool"

    url: Address | None = None
    """The WebDAV root. `{username}` in its path stands for each person's name there."""
    ca_certificate: Certificates | None = None

    def __post_init__(self) -> None:
        if self.url is not None and not is_address(self.url):
            raise ValueError("url must be an address such as https://oa.example/dav")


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
