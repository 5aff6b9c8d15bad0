"""A circuit breaker: after a run of faults, calls go elsewhere, and now and then one tries the model again."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

FAULTS_TO_OPEN = 5
COOL_DOWN_S = 30

BreakerState = Literal["closed", "open", "half_open"]


class Breaker(Struct, frozen=True, gc=False):
    """A success replaces it with a new one."""

    faults: int = 0
    blocked_until: float = 0
    on_trial: bool = False

    def admits(self, now: float) -> bool:
        return self.faults < FAULTS_TO_OPEN or now >= self.blocked_until

    def state(self, now: float) -> BreakerState:
        if self.faults < FAULTS_TO_OPEN:
            return "closed"
        return "half_open" if self.on_trial or self.admits(now) else "open"

    def tried(self, now: float) -> "Breaker":
        """A trial holds others off for one cool-down only, so one that is stopped halfway leaves nothing stuck."""
        if self.faults < FAULTS_TO_OPEN or not self.admits(now):
            return self
        return replace(self, blocked_until=now + COOL_DOWN_S, on_trial=True)

    def failed(self, now: float) -> "Breaker":
        return Breaker(self.faults + 1, now + COOL_DOWN_S)
