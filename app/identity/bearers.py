"""Access tokens and API tokens. Both are signed JWTs, so reading one takes no query."""

import time
from uuid import UUID

import jwt
from cachetools import LRUCache
from msgspec import Struct, convert, to_builtins

from app.log.keys import Keys
from domain.identity.permissions import Permission


class Bearer(Struct, frozen=True, rename={"user_id": "sub", "session_id": "sid", "expires": "exp"}):
    user_id: UUID
    session_id: UUID
    generation: int
    method: str
    """How its holder signed in: `password`, `api_token`, or the kind of an identity provider."""
    expires: int
    session_ends: int
    """A stream that is open outlives the token that opened it, but not this."""
    scopes: frozenset[Permission] | None = None

    @property
    def seconds_left(self) -> int:
        return self.expires - int(time.time())


class Bearers:
    def __init__(self, keys: Keys) -> None:
        self._key = keys.digest("bearer tokens", b"")
        self._verified: LRUCache[str, Bearer] = LRUCache(50_000)

    def sign(self, bearer: Bearer) -> str:
        return jwt.encode(to_builtins(bearer), self._key, "HS256")

    def read(self, token: str) -> Bearer | None:
        bearer = self._verified.get(token)
        if bearer is None:
            try:
                bearer = self._verified[token] = convert(jwt.decode(token, self._key, ["HS256"]), Bearer)
            except jwt.InvalidTokenError:
                return None
        return bearer if time.time() < bearer.expires else None
