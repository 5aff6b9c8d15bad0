"""The limits on how many runs one person may start."""

from collections import Counter
from uuid import UUID

from app.rates import Rate
from domain.errors import RateLimited
from domain.settings import Settings


class Admission:
    def __init__(self) -> None:
        self._active: Counter[UUID] = Counter()
        self._rate = Rate("run.rate_limited", "You can send {limit} messages a minute. Wait a moment.")

    def admit(self, user_id: UUID, settings: Settings | None) -> None:
        """Takes a place for a new run, or refuses. Without settings, as for a recovery, there is no limit."""
        if settings and self._active[user_id] >= settings.max_runs_per_user:
            message = f"You can have {settings.max_runs_per_user} replies in progress. Wait for one, or stop one."
            raise RateLimited("run.too_many", message, retry_after_s=5)
        if settings:
            self._rate.use(user_id, settings.max_runs_per_user_per_minute)
        self._active[user_id] += 1

    def leave(self, user_id: UUID) -> None:
        self._active[user_id] -= 1
        if not self._active[user_id]:
            del self._active[user_id]

    def withdraw(self, user_id: UUID) -> None:
        """The admitted run did not start."""
        self._rate.give_back(user_id)
        self.leave(user_id)
