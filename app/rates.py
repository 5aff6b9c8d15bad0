"""Limits on how often something may happen. Nodes count together through the table `rate_uses`."""

import time
from collections import deque
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID, uuid4

from cachetools import TTLCache

from app.log.keys import Keys
from domain.errors import RateLimited
from projections.tables import Pool

EXCHANGE_EVERY_S = 0.5
"""A use waits for one node to tell and then for another to listen, so it counts everywhere within a second."""
_MINUTE_S = 60
_MAX_KEYS = 200_000

_RECORD = "select * from record_uses($1, $2, $3, $4)"
_TELL = "select pg_notify('log', 'uses') from record_uses($1, $2, null, null)"
_NEWS = """select position, key, extract(epoch from now() - at)::float8 from rate_uses
where position > $1 and node <> $2 and at > now() - interval '1 minute' order by position"""


class Rate:
    """A sliding minute for each key, in this node's memory."""

    def __init__(self, code: str, message: str) -> None:
        """`message` may name `{limit}`."""
        self.code, self._message = code, message
        self._uses: TTLCache[Hashable, deque[float]] = TTLCache(_MAX_KEYS, _MINUTE_S)

    def use(self, key: Hashable, limit: int, elsewhere: Sequence[float] = ()) -> None:
        """`elsewhere` has the times of uses on other nodes, by this node's monotonic clock."""
        now = time.monotonic()
        uses = _recent(self._uses.get(key), now)
        if (
            len(uses) + len(elsewhere) >= limit
            and (wait_s := sorted([*uses, *elsewhere])[-limit] + _MINUTE_S - now) > 0
        ):
            raise RateLimited(self.code, self._message.format(limit=limit), wait_s)
        uses.append(now)
        self._uses[key] = uses

    def give_back(self, key: Hashable) -> None:
        """The last use did not count after all."""
        if uses := self._uses.get(key):
            uses.pop()


class Uses:
    """This node's side of the table."""

    def __init__(self, pool: Pool, keys: Keys) -> None:
        self.pool = pool
        self.untold: deque[UUID] = deque(maxlen=_MAX_KEYS)
        self.elsewhere: TTLCache[UUID, deque[float]] = TTLCache(_MAX_KEYS, _MINUTE_S)
        self._keys = keys
        self._node = uuid4()
        self._heard_up_to = 0

    def hashed(self, code: str, key: UUID | str) -> UUID:
        return self._keys.id_for(f"rate {code}", str(key).encode())

    async def tell(self) -> None:
        """Tells other nodes of this one's uses. Those that could not be told count only here."""
        if told := [self.untold.popleft() for _ in range(len(self.untold))]:
            await self.pool.execute(_TELL, self._node, told)

    async def listen(self) -> None:
        news, now = await self.pool.fetch(_NEWS, self._heard_up_to, self._node), time.monotonic()
        for position, key, age_s in news:
            self.elsewhere[key] = times = _recent(self.elsewhere.get(key), now)
            times.append(now - age_s)
            self._heard_up_to = position

    async def forget_expired(self) -> None:
        await self.pool.execute("delete from rate_uses where at < now() - interval '5 minutes'")


class QuickRate:
    """Asks the database nothing, so other nodes' uses count up to a second late."""

    def __init__(self, uses: Uses, code: str, message: str) -> None:
        self._uses, self._here = uses, Rate(code, message)

    def use(self, key: UUID | str, limit: int) -> None:
        hashed = self._uses.hashed(self._here.code, key)
        self._here.use(hashed, limit, self._uses.elsewhere.get(hashed, ()))
        self._uses.untold.append(hashed)


class ExactRate(NamedTuple):
    """Asks the database each time."""

    uses: Uses
    code: str
    message: str
    window_s: float = _MINUTE_S
    """At most the five minutes for which uses are kept."""

    async def use(self, limits: Mapping[UUID, int] | Mapping[str, int]) -> list[int]:
        """Counts under each key, or under none. Returns what `give_back` takes."""
        keys = [self.uses.hashed(self.code, key) for key in limits]
        [row] = await self.uses.pool.fetch(_RECORD, None, keys, list(limits.values()), self.window_s)
        if row["positions"] is None:
            raise RateLimited(self.code, self.message.format(limit=row["reached"]), row["wait_s"])
        return list(row["positions"])

    async def give_back(self, positions: list[int]) -> None:
        await self.uses.pool.execute("delete from rate_uses where position = any($1)", positions)


def _recent(times: deque[float] | None, now: float) -> deque[float]:
    times = times or deque()
    while times and times[0] <= now - _MINUTE_S:
        times.popleft()
    return times
