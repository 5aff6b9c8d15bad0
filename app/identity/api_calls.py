"""The API call log: who called which route. It is outside the event log, so that it can expire."""

from collections import deque
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

import asyncpg

from app.configuration.catalogue import Catalogue
from projections.tables import Page, Pool, Window, fetch_page

_MAX_WAITING = 200_000
_BATCH = 2000


class ApiCall(NamedTuple):
    at: datetime
    user_id: UUID | None
    method: str
    route: str | None
    status: int | None
    duration_ms: float


class ApiCalls:
    """Calls wait in memory and are written together, so a crash loses the last second of them."""

    def __init__(self, pool: Pool, catalogue: Catalogue) -> None:
        self.waiting: deque[ApiCall] = deque(maxlen=_MAX_WAITING)
        self._pool = pool
        self._catalogue = catalogue

    async def write(self) -> None:
        for _ in range(0, len(self.waiting), _BATCH):
            batch = [self.waiting.popleft() for _ in range(min(_BATCH, len(self.waiting)))]
            try:
                await self._pool.copy_records_to_table("api_calls", records=batch, columns=ApiCall._fields)
            except BaseException:
                self.waiting.extendleft(reversed(batch))
                raise

    async def listed(self, user_id: UUID | None, window: Window) -> Page[asyncpg.Record]:
        await self.write()
        if user_id is None:
            sql = "select *, position as cursor from api_calls where position < $1 order by position desc"
            return await fetch_page(self._pool, sql, window, window.before)
        sql = "select *, position as cursor from api_calls where user_id = $1 and position < $2 order by position desc"
        return await fetch_page(self._pool, sql, window, user_id, window.before)

    async def forget_expired(self) -> None:
        await self._catalogue.settle()
        retention = timedelta(days=self._catalogue.security.api_call_retention_days)
        await self._pool.execute("delete from api_calls where at < now() - $1::interval", retention)
