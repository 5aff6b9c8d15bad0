"""Limits on how often something may happen."""

import time
from collections import deque
from collections.abc import Hashable, Sequence

from cachetools import TTLCache

from domain.errors import RateLimited

_MAX_KEYS = 200_000


class Rate:
    """A sliding window for each key, on this node."""

    def __init__(self, code: str, message: str, window_s: float = 60) -> None:
        """`message` may name `{limit}`."""
        self._code, self._message, self._window_s = code, message, window_s
        self._uses: TTLCache[Hashable, deque[float]] = TTLCache(_MAX_KEYS, window_s)

    def use(self, key: Hashable, limit: int, elsewhere: Sequence[float] = ()) -> None:
        """`elsewhere` has the times of uses on other nodes, by this node's monotonic clock."""
        now = time.monotonic()
        uses = self._uses.get(key) or deque()
        while uses and uses[0] <= now - self._window_s:
            uses.popleft()
        if (
            len(uses) + len(elsewhere) >= limit
            and (wait_s := sorted([*uses, *elsewhere])[-limit] + self._window_s - now) > 0
        ):
            raise RateLimited(self._code, self._message.format(limit=limit), wait_s)
        uses.append(now)
        self._uses[key] = uses

    def give_back(self, key: Hashable) -> None:
        """The last use did not count after all."""
        if uses := self._uses.get(key):
            uses.pop()
