"""What was used and what it cost, the quotas that ration it, and the health of the models."""

import time
from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID

from litestar import get
from msgspec import Struct

from app.api.configuration import Resource
from app.api.http.call import USER, Call, needs
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.http.router import Router
from app.configuration.catalogue import Catalogue
from domain.agents.agent import Agent
from domain.errors import Invalid
from domain.identity.departments import Department, subtree
from domain.identity.permissions import Permission
from domain.identity.users import User
from domain.models.breaker import BreakerState
from domain.models.profiles import Model
from domain.models.quotas import Budget, Quota
from projections import usage
from projections.tables import Page

_DEFAULT_DAYS = 30
_KINDS: dict[str, Any] = {"user": User, "department": Department, "agent": Agent, "model": Model}


class Figures(Struct):
    runs: int
    calls: int
    errors: int
    downgrades: int
    tokens: int
    """What counts against budgets. Unlike the next three, it includes estimates."""
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cost: float
    cache_hit_rate: float | None
    mean_first_token_ms: int | None
    mean_duration_ms: int | None


class UsageGroup(Figures):
    key: str | None
    """The day or the id. None gathers what had no department, or no agent."""
    name: str | None


class UsageReport(Struct):
    items: list[UsageGroup]
    next: str | None
    total: Figures
    first_day: date
    last_day: date


class OwnUsage(Struct):
    today: Figures
    this_month: Figures
    budgets: list[Budget]


class ModelHealth(Struct):
    id: UUID
    name: str
    enabled: bool
    breaker: BreakerState
    faults_in_a_row: int
    in_flight: int
    queue_length: int


@get("/admin/usage", opt=needs(Permission.USAGE_READ))
async def report_usage(
    request: Call,
    by: usage.Grouping = "day",
    first_day: date | None = None,
    last_day: date | None = None,
    user_id: UUID | None = None,
    department_id: UUID | None = None,
    agent_id: UUID | None = None,
    model_id: UUID | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> UsageReport:
    """Usage in groups, by default of the last 30 days. `department_id` includes the departments below it."""
    catalogue, last = request.node.catalogue, last_day or _today()
    first = first_day or last - min(timedelta(days=_DEFAULT_DAYS - 1), last - date.min)
    if first > last:
        raise Invalid("request.invalid", "first_day is after last_day.")
    below = subtree(catalogue.all(Department), department_id) if department_id else None
    pool, among = await request.node.views.settled(), usage.Among(user_id, below, agent_id, model_id)
    page, total = await usage.grouped(pool, by, among, first, last, window(limit, cursor))
    groups = [
        shaped(UsageGroup, row, key=row["key"] and str(row["key"]), name=await _name(catalogue, by, row["key"]))
        for row in page.items
    ]
    return UsageReport(groups, page.next, shaped(Figures, total), first, last)


@get("/admin/models/health", opt=needs(Permission.MODEL_READ))
async def list_model_health(request: Call) -> Page[ModelHealth]:
    """Each model's breaker and queue, on the node that answers."""
    routing, items = request.node.routing, []
    for model in request.node.catalogue.all(Model).values():
        breaker, queue = routing.breakers.of(model), routing.queues.of(model)
        about = model.id, model.value.name, model.value.enabled
        items.append(
            ModelHealth(*about, breaker.state(time.monotonic()), breaker.faults, len(queue.in_flight), queue.length)
        )
    return Page(items)


@get("/usage", opt=USER)
async def get_own_usage(request: Call) -> OwnUsage:
    """What the caller has used, and what is left of each budget that applies to them."""
    pool, own, today = await request.node.views.settled(), usage.Among(request.user.id), _today()
    return OwnUsage(
        shaped(Figures, await usage.total(pool, own, today, today)),
        shaped(Figures, await usage.total(pool, own, today.replace(day=1), today)),
        await request.node.budgets.of(request.user),
    )


def _today() -> date:
    return datetime.now().astimezone().date()


async def _name(catalogue: Catalogue, by: str, key: Any) -> str | None:
    """None once the item is removed, and for an agent that its owner keeps to themselves."""
    kind = _KINDS.get(by)
    item = await catalogue.get(kind, key) if kind and key else None
    match item and item.value:
        case Agent() as agent:
            return agent.name if agent.shared or not agent.owner_id else None
        case User(username=name) | Department(name=name) | Model(name=name):
            return name
    return None


router = Router(
    "/",
    route_handlers=[report_usage, list_model_health, get_own_usage, Resource(Quota).router("/admin/quotas")],
    tags=["Usage"],
)
