"""The limits on how many runs one person may start, and one agent may have."""

from collections import Counter
from uuid import UUID

from app.rates import Rate
from app.runtime.peers import Peers
from app.runtime.setup import Setup
from domain.errors import RateLimited
from domain.settings import Settings

_RETRY_AFTER_S = 5


class Admission:
    def __init__(self, peers: Peers) -> None:
        self._peers = peers
        self._active: Counter[UUID] = Counter()
        """Runs on this node, by user and by agent."""
        self._rate = Rate("run.rate_limited", "You can send {limit} messages a minute. Wait a moment.")

    async def prepare(self, setup: Setup, settings: Settings) -> None:
        """A run on another node may have just ended, so no refusal rests on what was read a moment ago."""
        if self._crowding(setup, settings) and any(self._peers.active[key] for key in _keys(setup)):
            await self._peers.refresh()

    def admit(self, setup: Setup, settings: Settings | None) -> None:
        """Takes a place for a new run, or refuses. Without settings, as for a recovery, there is no limit."""
        if settings:
            if refusal := self._crowding(setup, settings):
                raise refusal
            user_id = setup.user.id
            self._rate.use(user_id, settings.max_runs_per_user_per_minute, self._peers.started.get(user_id, ()))
        self._active.update(_keys(setup))

    def leave(self, setup: Setup) -> None:
        for key in _keys(setup):
            self._active[key] -= 1
            if not self._active[key]:
                del self._active[key]

    def withdraw(self, setup: Setup) -> None:
        """The admitted run did not start."""
        self._rate.give_back(setup.user.id)
        self.leave(setup)

    def _crowding(self, setup: Setup, settings: Settings) -> RateLimited | None:
        if self._running(setup.user.id) >= settings.max_runs_per_user:
            message = f"You can have {settings.max_runs_per_user} replies in progress. Wait for one, or stop one."
            return RateLimited("run.too_many", message, _RETRY_AFTER_S)
        if (agent := setup.agent) and (limit := agent.value.max_concurrent_runs) and self._running(agent.id) >= limit:
            return RateLimited("agent.busy", "This agent is as busy as it may be. Try again shortly.", _RETRY_AFTER_S)
        return None

    def _running(self, key: UUID) -> int:
        return self._active[key] + self._peers.active[key]


def _keys(setup: Setup) -> list[UUID]:
    return [setup.user.id, setup.agent.id] if setup.agent else [setup.user.id]
