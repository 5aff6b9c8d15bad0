"""Asks a server which models it offers."""

from msgspec import Struct, json

from app.models.endpoint import ADAPTERS
from app.models.failures import ModelFailure
from app.models.gateway import Gateway
from domain.models.profiles import Model


class OfferedModel(Struct, frozen=True):
    model: str
    context_window: int | None


class _Entry(Struct):
    id: str | None = None
    name: str | None = None  # Ollama
    max_model_len: int | None = None  # vLLM, SGLang
    context_length: int | None = None  # OpenRouter, Kimi
    max_context_length: int | None = None  # Mistral
    max_input_tokens: int | None = None  # Anthropic


class _Listing(Struct):
    data: list[_Entry] | None = None
    models: list[_Entry] | None = None  # Ollama


async def offered(gateway: Gateway, model: Model) -> list[OfferedModel]:
    """By name. Raises `ModelFailure`."""
    body = await gateway.fetch(model, ADAPTERS[model.protocol].list_path)
    try:
        listing = json.decode(body, type=_Listing | list[_Entry])
    except (ValueError, RecursionError):
        raise ModelFailure("model.bad_reply", "The address did not answer with a list of models.") from None
    windows = {
        name: entry.max_model_len or entry.context_length or entry.max_context_length or entry.max_input_tokens
        for entry in (listing if isinstance(listing, list) else listing.data or listing.models or ())
        if (name := entry.id or entry.name)
    }
    return [OfferedModel(name, windows[name]) for name in sorted(windows)]
