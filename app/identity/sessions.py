"""Sessions, their rotating refresh tokens, and API tokens, which are sessions with one long-lived bearer."""

import asyncio
import hmac
import math
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

import asyncpg
from cachetools import TLRUCache

from app.identity.bearers import Bearer, Bearers
from app.log.log import Log
from app.log.writer import EVERYTHING
from domain.configuration import Item
from domain.identity.permissions import Permission
from domain.identity.users import User

API_TOKEN = "api_token"  # noqa: S105
_HINT = "sessions"
_RACE = timedelta(seconds=10)
"""Two tabs may refresh at once. For this long, the slower one is given the same token as the quicker."""
_SLOWEST_COMMIT = timedelta(minutes=1)


class Tokens(NamedTuple):
    bearer: Bearer
    access: str
    refresh: str


class Replayed(Exception):
    """A refresh token was used after its successor was issued, so two parties hold the session."""

    def __init__(self, user_id: UUID) -> None:
        self.user_id = user_id


class Sessions:
    """Each node keeps the ended sessions in memory until they would have expired, and is told of new ones."""

    def __init__(self, log: Log) -> None:
        self.bearers = Bearers(log.keys)
        self._log = log
        self._ended: TLRUCache[UUID, float] = TLRUCache(math.inf, lambda _, expires, __: expires, time.time)
        self._known_until = datetime.fromtimestamp(0, UTC)
        self._stale = True
        self._loading = asyncio.Lock()
        log.hint_listeners.append(self._hear)

    async def open(
        self,
        user: Item[User],
        method: str,
        lifetime: timedelta,
        name: bytes | None = None,
        scopes: Iterable[Permission] | None = None,
    ) -> asyncpg.Record:
        session = await self._log.pool.fetchrow(
            """insert into sessions (id, user_id, generation, method, name, scopes, expires_at)
            values ($1, $2, $3, $4, $5, $6, now() + $7) returning *""",
            *(uuid4(), user.id, user.value.generation, method, name, scopes and sorted(scopes), lifetime),
        )
        assert session
        return session

    def tokens(self, session: asyncpg.Record, lifetime: timedelta) -> Tokens:
        ends = int(session["expires_at"].timestamp())
        expires = min(ends, int(time.time() + lifetime.total_seconds()))
        scopes = None if session["scopes"] is None else frozenset(map(Permission, session["scopes"]))
        bearer = Bearer(
            session["user_id"], session["id"], session["generation"], session["method"], expires, ends, scopes
        )
        return Tokens(bearer, self.bearers.sign(bearer), self._signed(f"{session['id']}.{session['rotation']}"))

    async def rotate(self, refresh_token: str) -> asyncpg.Record | None:
        claim = refresh_token.rpartition(".")[0]
        if not (refresh_token.isascii() and hmac.compare_digest(refresh_token, self._signed(claim))):
            return None
        session_id, rotation = UUID(claim.partition(".")[0]), int(claim.partition(".")[2])
        await self._log.pool.execute(
            "update sessions set rotation = $2 + 1, rotated_at = now() where id = $1 and rotation = $2",
            *(session_id, rotation),
        )
        session = await self._log.pool.fetchrow(
            """select *, rotation = $2 + 1 and rotated_at > now() - $3::interval as timely
            from sessions where id = $1 and ended_at is null and expires_at > now()""",
            *(session_id, rotation, _RACE),
        )
        if session and not session["timely"]:
            await self.end(session["user_id"], session_id)
            raise Replayed(session["user_id"])
        return session

    async def end(self, user_id: UUID, session_id: UUID | None = None) -> bool:
        """Ends one of the user's sessions, or all. Returns whether there was any."""
        ended = await self._log.pool.fetch(
            """update sessions set ended_at = now() where user_id = $1 and id = coalesce($2, id) and ended_at is null
            returning pg_notify('log', $3)""",
            *(user_id, session_id, _HINT),
        )
        self._stale = True
        return bool(ended)

    async def is_open(self, bearer: Bearer) -> bool:
        if self._stale or self._loading.locked():
            await self._load_ended()
        return bearer.session_id not in self._ended and time.time() < bearer.session_ends

    async def api_tokens(self, user: Item[User]) -> list[asyncpg.Record]:
        return await self._log.pool.fetch(
            """select * from sessions where user_id = $1 and generation = $2 and method = $3
            and ended_at is null and expires_at > now() order by position""",
            *(user.id, user.value.generation, API_TOKEN),
        )

    async def forget_expired(self) -> None:
        await self._log.pool.execute("delete from sessions where expires_at < now()")

    async def _load_ended(self) -> None:
        async with self._loading:
            if not self._stale:
                return
            self._stale = False
            try:
                rows = await self._log.pool.fetch(
                    "select id, expires_at, ended_at from sessions where ended_at > $1 order by ended_at",
                    self._known_until - _SLOWEST_COMMIT,
                )
            except BaseException:
                self._stale = True
                raise
            for session_id, expires_at, ended_at in rows:
                self._ended[session_id] = expires_at.timestamp()
                self._known_until = ended_at

    def _signed(self, claim: str) -> str:
        return f"{claim}.{self._log.keys.digest('refresh token', claim.encode()).hex()}"

    def _hear(self, hint: str) -> None:
        self._stale |= hint in (_HINT, EVERYTHING)
