"""The OAuth code flow with PKCE, which OpenID Connect and Feishu share."""

import asyncio
import hashlib
import hmac
import secrets
import time
from base64 import urlsafe_b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Self, TypeVar
from uuid import UUID

import httpx
import jwt
from msgspec import DecodeError, Struct, convert, json, to_builtins

from app.log.keys import Keys
from app.outbound import body_of, trust
from domain.errors import TooLarge, Unauthenticated, Unavailable
from domain.identity.providers import IdentityProvider

T = TypeVar("T")

PATIENCE_S = 600
_TIMEOUT_S = 15
_MAX_REPLY_BYTES = 1 << 20


class Attempt(Struct, frozen=True):
    """One visit to a provider. It waits in a signed cookie, so only the browser that began it can finish it."""

    provider_id: UUID
    redirect_uri: str
    next: str
    state: str
    exp: int

    @classmethod
    def begin(cls, provider_id: UUID, redirect_uri: str, next: str) -> Self:
        return cls(provider_id, redirect_uri, next, secrets.token_urlsafe(24), int(time.time()) + PATIENCE_S)

    @classmethod
    def resume(cls, keys: Keys, cookie: str, provider_id: UUID, state: str) -> Self:
        try:
            attempt = convert(jwt.decode(cookie, _key(keys), ["HS256"]), cls)
        except jwt.InvalidTokenError:
            attempt = None
        if (
            attempt
            and attempt.provider_id == provider_id
            and hmac.compare_digest(attempt.state.encode(), state.encode())
        ):
            return attempt
        raise Unauthenticated("auth.bad_state", "This sign-in was begun elsewhere, or too long ago. Try again.")

    def cookie(self, keys: Keys) -> str:
        return jwt.encode(to_builtins(self), _key(keys), "HS256")


class Flow:
    """The verifier and the nonce follow from the state by a key, so they are stored nowhere."""

    def __init__(self, keys: Keys, attempt: Attempt, http: httpx.AsyncClient) -> None:
        self.nonce = keys.digest("nonce", attempt.state.encode()).hex()
        self._verifier = keys.digest("code verifier", attempt.state.encode()).hex()
        self._attempt = attempt
        self._http = http

    def address(self, endpoint: str, **parameters: str) -> str:
        challenge = urlsafe_b64encode(hashlib.sha256(self._verifier.encode()).digest()).rstrip(b"=").decode()
        parameters |= {
            "response_type": "code",
            "redirect_uri": self._attempt.redirect_uri,
            "state": self._attempt.state,
        }
        parameters |= {"code_challenge": challenge, "code_challenge_method": "S256"}
        return str(httpx.URL(endpoint).copy_merge_params(parameters))

    def grant(self, code: str) -> dict[str, str]:
        proof = {"code_verifier": self._verifier, "redirect_uri": self._attempt.redirect_uri}
        return {"grant_type": "authorization_code", "code": code, **proof}

    async def ask(self, shape: type[T], method: str, url: str, *, despite: int | None = None, **options: Any) -> T:
        """A reply with the status `despite` is read as a success is."""
        async with self._http.stream(method, url, **options) as response:
            if not response.is_success and response.status_code != despite:
                raise refused(f"{response.url.path} answered {response.status_code}")
            try:
                body = await body_of(response, _MAX_REPLY_BYTES)
            except TooLarge:
                raise refused(f"{response.url.path} answered with too much") from None
        return json.decode(body, type=shape)


@asynccontextmanager
async def open_flow(keys: Keys, provider: IdentityProvider, attempt: Attempt) -> AsyncIterator[Flow]:
    try:
        tls = await asyncio.to_thread(trust, provider.ca_certificate)
        async with asyncio.timeout(_TIMEOUT_S), httpx.AsyncClient(verify=tls, trust_env=False, timeout=None) as http:  # noqa: S113
            yield Flow(keys, attempt, http)
    except (httpx.HTTPError, httpx.InvalidURL, OSError, DecodeError) as error:
        raise Unavailable("provider.failed", f"The identity provider cannot be used: {error!r}") from None


def refused(reason: str) -> Unauthenticated:
    return Unauthenticated("provider.refused", f"The identity provider did not confirm the sign-in: {reason}.")


def _key(keys: Keys) -> bytes:
    return keys.digest("sign-in attempts", b"")
