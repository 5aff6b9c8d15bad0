"""Where web searches go: a kind of configuration with exactly one item."""

from typing import Annotated, Literal, Self
from uuid import UUID

from msgspec import Meta

from domain.addresses import Address, check_host
from domain.configuration import Configuration, Occasion
from domain.errors import Invalid
from domain.events import Code
from domain.models.profiles import Certificates

WEB_SEARCH_ID = UUID("00000000-0000-4000-8000-00000000a002")


class WebSearch(Configuration, frozen=True):
    """It is off while `url` is null."""

    kind = Code("web_search")
    name_field = None
    secret_fields = ("api_key",)
    area = "tool"

    provider: Literal["searxng", "tavily"] = "searxng"
    url: Address | None = None
    api_key: Annotated[str, Meta(max_length=8000, pattern=r"^\s*[!-~]*\s*$")] | None = None
    ca_certificate: Certificates | None = None

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        if kept_secrets and self.url != before.url:
            raise Invalid("web_search.key_required", "Enter the API key again, or null, when you change the address.")

    def saved(self, before: Self | None, occasion: Occasion) -> Self:
        check_host(self.url)
        return self
