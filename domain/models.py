"""Model profiles, and the choice among them."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from uuid import UUID

from msgspec import Meta

from domain.configuration import Configuration, Item, Name
from domain.errors import Conflict, Invalid
from domain.events import Code

Tokens = Annotated[int, Meta(ge=1, le=10**8)]
Milliseconds = Annotated[int, Meta(ge=1, le=86_400_000)]


class Model(Configuration, frozen=True):
    kind = Code("model")
    secret_fields = ("api_key",)

    name: Name
    protocol: Literal["openai"]
    base_url: Annotated[str, Meta(max_length=2000)]
    model: Name
    api_key: Annotated[str, Meta(max_length=8000, pattern=r"^\s*[!-~]*\s*$")] | None = None
    provider: Name | None = None
    tier: Literal["standard", "fast", "premium", "fallback"] = "standard"
    images: bool = False
    context_window: Tokens | None = None
    max_output_tokens: Tokens | None = None
    first_token_timeout_ms: Milliseconds = 300_000
    idle_timeout_ms: Milliseconds = 300_000
    enabled: bool = True

    def __post_init__(self) -> None:
        url = urlsplit(self.base_url.strip())
        plain = self.base_url.strip().isprintable() and " " not in self.base_url.strip()
        if not plain or url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError("base_url must be an address such as http://10.0.0.5:8000/v1")
        if url.username or url.password:
            raise ValueError("base_url must not hold a user name or a password: use api_key")

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        # Otherwise an admin could read a stored key by pointing the profile at a server of their own.
        if kept_secrets and self.base_url != before.base_url:
            raise Invalid("model.key_required", "Enter the API key again when you change the address.")


def route(models: Mapping[UUID, Item[Model]], *preferred: UUID | None) -> Item[Model]:
    """The first preferred model that is enabled, else one of the standard tier, else any."""
    for model_id in preferred:
        if model_id and (model := models.get(model_id)) and model.value.enabled:
            return model
    enabled = [model for model in models.values() if model.value.enabled]
    if not enabled:
        raise Conflict("model.none", "No model is set up yet. An administrator can add one.")
    return min(enabled, key=lambda model: model.value.tier != "standard")
