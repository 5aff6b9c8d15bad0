"""Model profiles, and who may use which."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from msgspec import Meta, Struct, json

from domain.addresses import ApiKey, Certificates, HeaderLines, is_address
from domain.configuration import Configuration, Item, Name
from domain.errors import Invalid
from domain.events import Code
from domain.models.charges import Prices
from domain.settings import Limit

WireProtocol = Literal["openai", "anthropic", "ollama", "openai_responses"]
Tokens = Annotated[int, Meta(ge=1, le=10**8)]
Milliseconds = Annotated[int, Meta(ge=1, le=86_400_000)]
Price = Annotated[float, Meta(ge=0, le=10**6, description="For a million tokens, in the organisation's currency.")]

DEFAULT_WINDOW = 32_768
_MAX_EXTRA_BODY_BYTES = 16_000
_MAX_EXTRA_BODY_DEPTH = 16
_OWN_FIELDS = frozenset(
    {"model", "n", "stream", "system", "instructions", "tools", "messages", "input"}
    # With these, the model would read something other than the request on record.
    | {"previous_response_id", "conversation", "prompt", "truncate", "truncation", "shift"}
)


class Quirks(Struct, frozen=True, forbid_unknown_fields=True):
    """Where a provider departs from its protocol. The defaults suit the most servers."""

    output_limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    """OpenAI's reasoning models refuse the first name, and Ollama reads only that one."""
    reasoning_switch: Literal["chat_template_kwargs", "enable_thinking", "thinking", "reasoning_effort"] | None = None
    """Chat completions have no standard field that turns reasoning on or off."""
    calls_need_reasoning: bool = False
    """DeepSeek and Kimi refuse a tool call without `reasoning_content`, even one that another model made."""
    calls_need_signature: bool = False
    """Gemini refuses a tool call without a thought signature, even one that another model made."""
    user_may_follow_tool: bool = False
    """Mistral and strict chat templates want a reply between a tool result and user text."""
    thinking_budget: Tokens | None = None
    """Older Claude models think within a budget, and newer ones refuse one."""
    drop_unbound_thinking: bool = False
    """Asks Anthropic to drop, not refuse, a thinking block whose preceding messages have changed."""


class Model(Configuration, frozen=True):
    kind = Code("model")
    secret_fields = ("api_key", "extra_headers")

    name: Name
    protocol: WireProtocol
    base_url: Annotated[str, Meta(max_length=2000)]
    model: Name
    api_key: ApiKey | None = None
    extra_headers: HeaderLines | None = None
    """One `Name: value` on each line."""
    extra_body: dict[str, Any] = {}
    """Merged into each request. A null removes a field."""
    ca_certificate: Certificates | None = None
    """The authorities, in PEM, that are trusted for this address in place of the public ones."""
    provider: Name | None = None
    tier: Literal["standard", "fast", "premium", "fallback"] = "standard"
    department_id: UUID | None = None
    tools: bool = True
    """Whether it calls tools natively. If not, the system message teaches it to write calls as text."""
    streaming: bool = True
    reasoning: bool | None = None
    """Whether to ask for reasoning. None leaves it to the server."""
    images: bool = False
    quirks: Quirks = Quirks()
    context_window: Tokens | None = None
    max_output_tokens: Tokens | None = None
    first_token_timeout_ms: Milliseconds = 300_000
    idle_timeout_ms: Milliseconds = 300_000
    total_timeout_ms: Milliseconds | None = None
    input_price: Price | None = None
    cached_input_price: Price | None = None
    output_price: Price | None = None
    max_concurrent_calls: Limit | None = None
    max_requests_per_minute: Limit | None = None
    max_queued_calls: Annotated[int, Meta(ge=0, le=10_000)] = 200
    max_queue_wait_s: Annotated[int, Meta(ge=1, le=86_400)] = 600
    enabled: bool = True

    def __post_init__(self) -> None:
        url = self.base_url.strip()
        if not is_address(url) or " " in url:
            raise ValueError("base_url must be an address such as http://10.0.0.5:8000/v1, with no name or password")
        if "PRIVATE KEY" in (self.ca_certificate or ""):
            raise ValueError("ca_certificate must hold certificates only, and no private key")
        if own := _OWN_FIELDS.intersection(self.extra_body):
            raise ValueError(f"extra_body must not set {', '.join(sorted(own))}")
        if _deeper(self.extra_body, _MAX_EXTRA_BODY_DEPTH) or len(json.encode(self.extra_body)) > _MAX_EXTRA_BODY_BYTES:
            raise ValueError(f"extra_body may have {_MAX_EXTRA_BODY_BYTES} bytes and {_MAX_EXTRA_BODY_DEPTH} levels")

    @property
    def window(self) -> int:
        return self.context_window or DEFAULT_WINDOW

    @property
    def prices(self) -> Prices:
        return Prices(self.input_price, self.cached_input_price, self.output_price)

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        # Otherwise an admin could read a stored key by pointing the profile at a server of their own.
        if kept_secrets and self.base_url != before.base_url:
            secret = "API key" if "api_key" in kept_secrets else "extra headers"
            raise Invalid("model.key_required", f"Enter the {secret} again when you change the address.")


def _deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper(item, levels - 1) for item in inner)


def usable(models: Mapping[UUID, Item[Model]], department_ids: Collection[UUID]) -> dict[UUID, Item[Model]]:
    """The models that a person may use, given their department and those above it. Every path asks here."""
    return {
        model.id: model
        for model in models.values()
        if model.value.enabled and (model.value.department_id is None or model.value.department_id in department_ids)
    }
