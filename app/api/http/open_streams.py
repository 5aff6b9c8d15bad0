"""The streams that clients hold open on a node: their limits, their keep-alives and their access."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from uuid import UUID

from app.database.connections import CONNECTION_ERRORS
from app.log.follow import Follower
from domain.errors import RateLimited, Refusal, Unavailable

CheckAccess = Callable[[], Awaitable[object]]

KEEP_ALIVE_S = 10
MAX_STREAMS = 20_000


class OpenStreams:
    """One clock serves all of a node's streams, so an idle one costs no timer."""

    def __init__(self) -> None:
        self.followers: dict[Follower, CheckAccess] = {}
        self._by_user: Counter[UUID] = Counter()

    def check_room(self, user_id: UUID, max_per_user: int) -> None:
        """Ask before starting a run, so that a refusal has no effect."""
        if self._by_user[user_id] >= max_per_user:
            raise RateLimited("stream.too_many", f"You can have {max_per_user} streams open. Close one.", KEEP_ALIVE_S)
        if len(self.followers) >= MAX_STREAMS:
            raise Unavailable("server.overloaded", "The server has no room for another stream. Try again shortly.")

    @contextlib.contextmanager
    def holding(self, user_id: UUID, follower: Follower, check_access: CheckAccess) -> Iterator[None]:
        self.followers[follower] = check_access
        self._by_user[user_id] += 1
        try:
            with follower:
                yield
        finally:
            del self.followers[follower]
            self._by_user[user_id] -= 1

    async def keep_alive(self) -> None:
        for count, follower in enumerate(list(self.followers), 1):
            follower.nudge()
            if count % 100 == 0:
                await asyncio.sleep(0.01)

    async def close_refused(self) -> None:
        """Ends the streams whose readers have lost their access."""
        for count, (follower, check_access) in enumerate(list(self.followers.items()), 1):
            try:
                await check_access()
            except (Refusal, *CONNECTION_ERRORS):
                follower.close()
            if count % 100 == 0:
                await asyncio.sleep(0)

    def close(self) -> None:
        for follower in self.followers:
            follower.close()
