"""How long things are kept: a kind of configuration with exactly one item."""

from datetime import datetime, timedelta
from typing import Annotated
from uuid import UUID

from msgspec import Meta

from domain.configuration import Configuration
from domain.erasure.holdings import DOCUMENT, MEMORY, THREAD, Holding
from domain.events import Code

RETENTION_ID = UUID("00000000-0000-4000-8000-0000000000e1")

Days = Annotated[int, Meta(ge=1, le=36_500)]


class Retention(Configuration, frozen=True):
    """A rule that is None erases nothing."""

    kind = Code("retention")
    area = "settings"
    name_field = None
    flagged_fields = ("deleted_thread_days", "idle_thread_days", "forgotten_memory_days", "outside_effect_days")

    deleted_thread_days: Days | None = 180
    idle_thread_days: Days | None = None
    forgotten_memory_days: Days | None = None
    outside_effect_days: Annotated[int, Meta(ge=0, le=36_500)] = 180
    """A thread cannot be erased, in any way, for this long after its latest outside effect."""

    def periods(self) -> dict[tuple[Code, bool], timedelta]:
        """How long after its last use a holding is erased, by its kind and by whether its owner deleted it."""
        deleted_thread_days = min(filter(None, (self.deleted_thread_days, self.idle_thread_days)), default=None)
        rules = {
            (THREAD, False): self.idle_thread_days,
            (THREAD, True): deleted_thread_days,
            (MEMORY, True): self.forgotten_memory_days,
            (DOCUMENT, True): 0,  # only a hold kept it
        }
        return {case: timedelta(days) for case, days in rules.items() if days is not None}

    def kept_until(self, effect_at: datetime | None) -> datetime | None:
        return effect_at and effect_at + timedelta(self.outside_effect_days)

    def erase_at(self, holding: Holding) -> datetime | None:
        """When the schedule erases it, unless a hold is in the way."""
        if not holding.kind or (period := self.periods().get((holding.kind, holding.deleted))) is None:
            return None
        return max(filter(None, (holding.used_at + period, self.kept_until(holding.effect_at))))
