"""Login sessions. The database holds only a keyed hash of each token."""

import secrets
from datetime import timedelta
from uuid import UUID

from cachetools import TTLCache

from app.log.log import Log

LIFETIME = timedelta(hours=12)
_TRUSTED_S = 1
"""How long a node believes what it read, and so how long a closed session may live on at another node."""


class Sessions:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._recent: TTLCache[str, UUID] = TTLCache(100_000, _TRUSTED_S)

    async def open(self, user_id: UUID) -> str:
        token = secrets.token_urlsafe(32)
        await self._log.pool.execute(
            """with expired as (delete from sessions where user_id = $2 and expires_at < now())
            insert into sessions values ($1, $2, now() + $3)""",
            *(self._digest(token), user_id, LIFETIME),
        )
        return token

    async def user_of(self, token: str) -> UUID | None:
        user_id: UUID | None = self._recent.get(token)
        if user_id is None:
            sql = "select user_id from sessions where token_digest = $1 and expires_at > now()"
            if user_id := await self._log.pool.fetchval(sql, self._digest(token)):
                self._recent[token] = user_id
        return user_id

    async def close(self, token: str) -> None:
        await self._log.pool.execute("delete from sessions where token_digest = $1", self._digest(token))
        self._recent.pop(token, None)

    async def close_all(self, user_id: UUID) -> None:
        await self._log.pool.execute("delete from sessions where user_id = $1", user_id)
        self._recent.clear()

    def _digest(self, token: str) -> bytes:
        return self._log.keys.digest("session", token.encode())
