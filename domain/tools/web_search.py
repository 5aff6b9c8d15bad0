"""Where web searches go: a kind of configuration with exactly one item."""

from typing import Literal, Self
from uuid import UUID

from domain.addresses import Address, ApiKey, Certificates, is_address
from domain.configuration import Configuration
from domain.errors import Invalid
from domain.events import Code

WEB_SEARCH_ID = UUID("00000000-0000-4000-8000-00000000a002")


class WebSearch(Configuration, frozen=True):
    """It is off while `url` is null."""

    kind = Code("web_search")
    name_field = None
    secret_fields = ("api_key",)
    area = "tool"

    provider: Literal["searxng", "tavily"] = "searxng"
    url: Address | None = None
    api_key: ApiKey | None = None
    ca_certificate: Certificates | None = None

    def __post_init__(self) -> None:
        if self.url is not None and not is_address(self.url):
            raise ValueError("url must be an address such as http://10.0.0.5:8080")

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        if kept_secrets and self.url != before.url:
            raise Invalid("web_search.key_required", "Enter the API key again, or null, when you change the address.")
