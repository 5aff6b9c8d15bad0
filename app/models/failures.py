"""Why a model call failed, in words for the person who is waiting."""

import re
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp
import msgspec

from app.models import lenient
from domain.events import Code
from domain.thread.compaction import OVERFLOW

_ANY = msgspec.json.Decoder()
_QUOTED_CHARACTERS = 500
_MAX_RETRY_AFTER_S = 86_400
_BAD_REQUEST = (400, 413, 422)
_ABOUT_THE_REQUEST = (OVERFLOW, "model.stopped", "model.reply_too_long")
_ABOUT_THE_ACCOUNT = ("model.unauthorized", "model.out_of_credit")
_ABOUT_THE_MODEL = ("model.timeout", "model.untrusted", "model.bad_reply")


def _any_of(*markers: str) -> re.Pattern[str]:
    return re.compile("|".join(markers), re.IGNORECASE)


# There is no common code for any of these, so the whole error is searched.
_TOO_LONG = _any_of(
    "context_length_exceeded|request too large",  # OpenAI
    "maximum context length|maximum model length",  # DeepSeek, OpenRouter, vLLM
    "prompt (is )?too long|exceed context limit",  # Anthropic
    "exceeds the (available )?context (length|size|window)|exceed_context_size_error",  # Ollama, llama.cpp
    "range of input length",  # DashScope
    "exceeded model token limit",  # Kimi
    r"""code['"]: ?['"]?1261\b|model_context_window_exceeded""",  # GLM
    "input token count.{0,40}exceeds the maximum",  # Gemini
    "longer than the model.{1,2}s context length",  # SGLang
)
_OUT_OF_CREDIT = _any_of(
    "insufficient[_ ](quota|balance|credits)|billing_hard_limit",  # OpenAI, DeepSeek, OpenRouter
    "credit balance is too low|spend limit|specified (workspace )?API usage limits",  # Anthropic
    "exceeded_current_quota",  # Kimi
    "arrearage|余额不足|欠费",  # DashScope, GLM
)
_BAD_KEY = _any_of("API_KEY_INVALID|API key not valid|incorrect API key")  # Gemini and xAI say so with 400
_PASSING = _any_of(
    "overloaded|rate_limit|server_error|api_error|insufficient_system_resource|network_error",
    r"""code['"]: ?['"]?(429|5\d\d)\b""",
)


class ModelFailure(Exception):
    def __init__(
        self,
        code: str,
        message: str,
        *,
        transient: bool = False,
        status: int | None = None,
        retry_after_s: float | None = None,
    ) -> None:
        super().__init__(code)
        self.code = Code(code)
        self.message = message
        self.transient = transient
        """Whether sending the same request to the same model again may help."""
        self.status = status
        """The HTTP status, if the server refused the request."""
        self.retry_after_s = retry_after_s

    @property
    def blames_request(self) -> bool:
        """Whether the request itself was turned down, so that another model is no remedy."""
        if self.code in _ABOUT_THE_ACCOUNT:
            return False
        return self.status in _BAD_REQUEST or (self.code in _ABOUT_THE_REQUEST and not self.transient)

    @property
    def blames_model(self) -> bool:
        """Whether anyone's request would have failed. Only this counts towards opening a breaker."""
        return not self.blames_request and (self.transient or self.status is not None or self.code in _ABOUT_THE_MODEL)

    @property
    def served(self) -> bool:
        """Whether the provider may have worked on the request, and so may charge for it."""
        return self.status is None and self.code not in ("model.unreachable", "model.untrusted")

    def told(self, *secrets: str | None) -> str:
        """The message, without the secrets that some providers quote, and of a bounded length."""
        message = self.message
        for secret in sorted((secret.strip() for secret in secrets if secret), key=len, reverse=True):
            message = message.replace(secret, "[key]") if secret else message
        return lenient.mend(message[:_QUOTED_CHARACTERS])


def refused(status: int, headers: Mapping[str, str], body: bytes) -> ModelFailure:
    try:
        error = lenient.decode(_ANY, body)
    except ValueError:
        error = body.decode(errors="replace").strip()
    said, whole = _provider_message(error), str(error)
    if status == 413 or _TOO_LONG.search(whole):
        return overflow(said, status)
    if status == 402 or _OUT_OF_CREDIT.search(whole):
        message = f"The account at the model's provider is out of credit ({status}): {said}"
        return ModelFailure("model.out_of_credit", message, status=status)
    if status in (401, 403) or _BAD_KEY.search(whole):
        message = f"The model's server refused the API key ({status}): {said}"
        return ModelFailure("model.unauthorized", message, status=status)
    return ModelFailure(
        "model.refused",
        f"The model's server answered {status}: {said}",
        transient=status in (408, 409, 429) or (status >= 500 and status != 501),
        status=status,
        retry_after_s=_retry_after_s(headers),
    )


def reported(error: Any) -> ModelFailure:
    """An error inside a reply that began well."""
    said, whole = _provider_message(error), str(error)
    if _TOO_LONG.search(whole):
        return overflow(said)
    passing = bool(_PASSING.search(whole)) and not _OUT_OF_CREDIT.search(whole)
    return ModelFailure("model.failed", f"The model's server reported an error: {said}", transient=passing)


def overflow(said: str, status: int | None = None) -> ModelFailure:
    return ModelFailure(OVERFLOW, f"The request is too long for the model: {said}", status=status)


def stopped(reason: str) -> ModelFailure:
    message = f"The model's server stopped the reply: {reason}."
    return ModelFailure("model.stopped", message, transient=bool(_PASSING.search(reason)))


def document(body: bytes) -> ModelFailure:
    """A page or a JSON document, sent with status 200 in place of a reply."""
    said = body.decode(errors="replace").strip()
    if _TOO_LONG.search(said):
        return overflow(said)
    return ModelFailure("model.bad_reply", f"The address did not answer with a model's reply, but with: {said}")


def empty(*, truncated: bool) -> ModelFailure:
    why = "reached its output limit before it answered" if truncated else "sent an empty reply"
    return ModelFailure("model.empty_reply", f"The model {why}.")


def disconnected() -> ModelFailure:
    return ModelFailure("model.disconnected", "The model's reply broke off.", transient=True)


def explained(error: Exception, *, begun: bool = False) -> ModelFailure:
    """The failure that any error of an exchange stands for."""
    if isinstance(error, ModelFailure):
        return error
    if isinstance(error, TimeoutError):
        return ModelFailure("model.timeout", "The model did not answer in time.")
    if isinstance(error, ssl.SSLCertVerificationError):
        return ModelFailure("model.untrusted", f"The certificate of the model's server is not trusted: {error}")
    if isinstance(error, ValueError) and not isinstance(error, aiohttp.ClientError):
        return ModelFailure("model.bad_reply", "The model's server sent something that is not a valid reply.")
    if begun:
        return disconnected()
    # Transient, since llama.cpp drops a kept-alive connection after a stream.
    return ModelFailure("model.unreachable", f"The model's server cannot be reached: {error}", transient=True)


def _provider_message(error: Any) -> str:
    if isinstance(error, list) and error:  # Gemini
        error = error[0]
    while isinstance(error, dict) and (inner := error.get("error") or error.get("message") or error.get("detail")):
        error = inner
    return str(error)


def _retry_after_s(headers: Mapping[str, str]) -> float | None:
    for name, per_second in ("retry-after-ms", 1000), ("retry-after", 1):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) / per_second) >= 0:
                return min(seconds, _MAX_RETRY_AFTER_S)
    with suppress(KeyError, ValueError, OverflowError):
        seconds = parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
        return min(max(seconds, 0), _MAX_RETRY_AFTER_S)
    return None
