"""Knowledge bases, who may search them, and the model that embeds their passages."""

from collections.abc import Iterable
from typing import Annotated, Self
from uuid import UUID

from msgspec import Meta, Struct

from domain.addresses import ApiKey, Certificates, is_address
from domain.configuration import Configuration, Name
from domain.errors import Invalid
from domain.events import Code
from domain.identity.users import RoleNames, User
from domain.models.profiles import Model

MAX_DOCUMENTS = 50_000
MAX_PERSONAL_DOCUMENTS = 1000
MAX_PERSONAL_BASES = 20

Description = Annotated[str, Meta(max_length=2000)]
Ids = Annotated[frozenset[UUID], Meta(max_length=5000)]
Prefix = Annotated[str, Meta(max_length=500)]


class Readers(Struct, frozen=True, forbid_unknown_fields=True):
    """To be named in any one way is enough."""

    everyone: bool = False
    roles: RoleNames = frozenset()
    department_ids: Ids = frozenset()
    """Each with the departments below it."""
    user_ids: Ids = frozenset()

    def include(self, user_id: UUID, user: User, ancestry: Iterable[UUID]) -> bool:
        """`ancestry` is the user's department and those above it."""
        return (
            self.everyone
            or user_id in self.user_ids
            or not self.roles.isdisjoint(user.roles)
            or not self.department_ids.isdisjoint(ancestry)
        )


class KnowledgeBase(Configuration, frozen=True):
    """The organisation's. Managing it gives no right to search it."""

    kind = Code("knowledge_base")
    secret_fields = ("folder_password",)
    flagged_fields = ("readers", "folder_url", "ca_certificate")

    name: Name
    description: Description = ""
    readers: Readers = Readers()
    folder_url: Annotated[str, Meta(max_length=2000)] | None = None
    """A WebDAV folder to keep a copy of. All that its account can read there is shown to all of `readers`."""
    folder_username: Annotated[str, Meta(max_length=200, pattern="^[^:]*$")] = ""
    folder_password: Annotated[str, Meta(max_length=1024)] | None = None
    ca_certificate: Certificates | None = None
    sync_every_minutes: Annotated[int, Meta(ge=1, le=10**6)] | None = 60
    """None means only on demand."""
    enabled: bool = True

    def __post_init__(self) -> None:
        url = self.folder_url
        if url is not None and (not is_address(url) or "?" in url or "#" in url):
            raise ValueError("folder_url must be an address such as https://oa.example/dav/rules, with no account")

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        # Otherwise an admin could read the password by pointing the base at a server of their own.
        if kept_secrets and self.folder_url not in (None, before.folder_url):
            raise Invalid("knowledge_base.password_required", "Enter the password again when you change the folder.")


class PersonalBase(Configuration, frozen=True):
    """It cannot be shared, or anyone could put text before everybody's agent."""

    kind = Code("personal_knowledge_base")
    name_field = None

    name: Name
    owner_id: UUID
    description: Description = ""

    @property
    def portable(self) -> bool:
        return False


class EmbeddingModel(Configuration, frozen=True):
    """A server with OpenAI's `/embeddings`. Of several, the oldest that is enabled is used."""

    kind = Code("embedding_model")
    area = "model"
    secret_fields = ("api_key",)

    name: Name
    base_url: Annotated[str, Meta(max_length=2000)]
    model: Name
    api_key: ApiKey | None = None
    ca_certificate: Certificates | None = None
    batch_size: Annotated[int, Meta(ge=1, le=32)] = 10
    query_prefix: Prefix = ""
    """Some models are trained to see words such as `query: ` before a text."""
    passage_prefix: Prefix = ""
    enabled: bool = True

    def __post_init__(self) -> None:
        self.as_profile()  # which checks the address and the certificate

    def as_profile(self) -> Model:
        return Model(self.name, "openai", self.base_url, self.model, self.api_key, ca_certificate=self.ca_certificate)

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        self.as_profile().check_replaces(before.as_profile(), kept_secrets)
