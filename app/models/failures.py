"""Why a model call failed, in words for the person who is waiting."""

from typing import Any

import msgspec

from app.models import lenient
from domain.events import Code

_ANY = msgspec.json.Decoder()
_QUOTED_CHARACTERS = 500


class ModelFailure(Exception):
    def __init__(self, code: str, message: str, *, transient: bool = False) -> None:
        super().__init__(code)
        self.code = Code(code)
        self.message = message
        self.transient = transient

    def told(self, api_key: str | None) -> str:
        """The message, without the key that some providers quote, and of a bounded length."""
        message = self.message.replace(api_key.strip(), "[key]") if api_key and api_key.strip() else self.message
        return lenient.mend(message[:_QUOTED_CHARACTERS])


OVERFLOW = "model.context_overflow"
"""The code for a request that does not fit the model's window. The loop answers it by compacting."""


def refused(status: int, body: bytes) -> ModelFailure:
    try:
        said = _provider_message(lenient.decode(_ANY, body))
    except ValueError:
        said = body.decode(errors="replace").strip()
    if "maximum context length" in said:
        return ModelFailure(OVERFLOW, f"The request is too long for the model: {said}")
    if status in (401, 403):
        return ModelFailure("model.unauthorized", f"The model's server refused the API key ({status}): {said}")
    return ModelFailure("model.refused", f"The model's server answered {status}: {said}")


def reported(error: Any) -> ModelFailure:
    """An error inside a stream that began well."""
    return ModelFailure("model.failed", f"The model's server reported an error: {_provider_message(error)}")


def _provider_message(error: Any) -> str:
    while isinstance(error, dict) and (inner := error.get("error") or error.get("message") or error.get("detail")):
        error = inner
    return str(error)
