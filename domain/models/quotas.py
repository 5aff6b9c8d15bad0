"""Daily and monthly budgets of tokens, for people and departments."""

from collections.abc import Collection, Iterable
from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta, Struct

from domain.configuration import Configuration, Name
from domain.errors import RateLimited
from domain.events import Code

TokenLimit = Annotated[int, Meta(ge=0, le=10**15)]
Period = Literal["day", "month"]


class Quota(Configuration, frozen=True):
    """For one person, or for a department and those below it together. With neither, for each person who has none."""

    kind = Code("quota")

    name: Name
    user_id: UUID | None = None
    department_id: UUID | None = None
    daily_tokens: TokenLimit | None = None
    monthly_tokens: TokenLimit | None = None

    def __post_init__(self) -> None:
        if self.user_id and self.department_id:
            raise ValueError("a quota is for a user or for a department, not both")


class Budget(Struct, frozen=True):
    """How one limit of a quota stands."""

    department_id: UUID | None
    """None if it is the person's own."""
    period: Period
    limit: int
    used: int
    left: int
    resets_at: datetime


def applying(quotas: Collection[Quota], user_id: UUID, department_ids: Collection[UUID]) -> list[Quota]:
    own = [quota for quota in quotas if quota.user_id == user_id]
    own = own or [quota for quota in quotas if not (quota.user_id or quota.department_id)]
    shared = [quota for quota in quotas if quota.department_id in department_ids]
    return [quota for quota in own + shared if (quota.daily_tokens, quota.monthly_tokens) != (None, None)]


def budgets(quota: Quota, today: date, used_today: int, used_this_month: int) -> list[Budget]:
    next_month = (today.replace(day=1) + timedelta(days=31)).replace(day=1)
    limits: list[tuple[Period, int | None, int, date]] = [
        ("day", quota.daily_tokens, used_today, today + timedelta(days=1)),
        ("month", quota.monthly_tokens, used_this_month, next_month),
    ]
    return [
        Budget(quota.department_id, period, limit, used, max(0, limit - used), _midnight(end))
        for period, limit, used, end in limits
        if limit is not None
    ]


def check(standing: Iterable[Budget], now: datetime) -> None:
    """Names the spent budget that resets last, since nothing can run before then."""
    if spent := max((one for one in standing if not one.left), key=lambda one: one.resets_at, default=None):
        whose = "Your department's" if spent.department_id else "Your"
        message = f"{whose} budget of {spent.limit:,} tokens a {spent.period} is used up."
        raise RateLimited("budget.spent", message, (spent.resets_at - now).total_seconds())


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time()).astimezone()
