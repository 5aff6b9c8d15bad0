"""Agents. The catalogue and people's own are under /agents, and the system's under /admin/agents."""

from collections import Counter
from typing import Annotated, Any
from uuid import UUID

from litestar import get, post
from litestar.params import Parameter
from msgspec import Struct, structs

from app.api.agents.audience import find_colleague, list_agent_colleagues
from app.api.agents.editing import SystemAgents, own_agents
from app.api.http.call import Call, needs
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, sliced, window
from app.api.http.router import Router
from domain.agents.agent import Agent, Status, Viewer, Visibility
from domain.configuration import Item
from domain.errors import NotFound
from domain.identity.permissions import Permission
from projections.tables import Page

Words = Annotated[str, Parameter(max_length=200)]


class ListedAgent(Struct):
    """All that those who do not edit an agent learn of it."""

    id: UUID
    name: str
    description: str
    icon: str
    tags: tuple[str, ...]
    starter_prompts: tuple[str, ...]
    status: Status
    visibility: Visibility
    owner_id: UUID | None


class AgentTag(Struct):
    name: str
    agents: int


class DefaultAgent(Struct):
    agent: ListedAgent | None


@get("/")
async def list_agent_choices(
    request: Call,
    q: Words = "",
    tag: Words = "",
    mine: bool = False,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Page[ListedAgent]:
    """The agents that the caller may use. With `mine`: the caller's own, also the archived ones."""
    viewer = await _viewer(request)
    found = request.node.agents.index().search(q, tag)
    found = [one for one in found if (one.value.owner_id == viewer.id if mine else viewer.uses(one.value))]
    return sliced(found, window(limit, cursor)).map(_listed)


@get("/tags")
async def list_agent_tags(request: Call, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None) -> Page[AgentTag]:
    """The tags of the agents that the caller may use, the commonest first."""
    viewer, agents = await _viewer(request), request.node.catalogue.all(Agent).values()
    counts = Counter(tag for one in agents if viewer.uses(one.value) for tag in dict.fromkeys(one.value.tags))
    return sliced(counts.most_common(), window(limit, cursor)).map(lambda pair: AgentTag(*pair))


@get("/default")
async def get_default_agent(request: Call) -> DefaultAgent:
    """The agent that the caller's new threads get, unless they name one."""
    await request.node.catalogue.refresh()
    agent_id = request.node.agents.default_id(request.user)
    return DefaultAgent(_listed(request.node.catalogue.all(Agent)[agent_id]) if agent_id else None)


@get("/{item_id:uuid}")
async def get_agent_choice(request: Call, item_id: UUID) -> own_agents.shown | ListedAgent:  # type: ignore[name-defined]
    """Its owner gets all of it."""
    viewer, item = await _viewer(request), request.node.catalogue.all(Agent).get(item_id)
    if item and item.value.owner_id == viewer.id:
        return await own_agents.show_one(request, item)
    if item and viewer.uses(item.value):
        return _listed(item)
    raise NotFound("agent")


@get("/")
async def list_shared_agents(
    request: Call, q: Words = "", limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[ListedAgent]:
    """The personal agents that their owners share."""
    await request.node.catalogue.refresh()
    found = [one for one in request.node.agents.index().search(q) if _is_shared_by_owner(one)]
    return sliced(found, window(limit, cursor)).map(_listed)


@post("/{item_id:uuid}/withdraw", status_code=204)
async def withdraw_shared_agent(request: Call, item_id: UUID) -> None:
    """Make someone's agent private again."""
    item = await request.node.catalogue.get(Agent, item_id, fresh=True)
    if not (item and _is_shared_by_owner(item)):
        raise NotFound("agent")
    await request.node.catalogue.update(Agent, item_id, {"visibility": "private"}, request.user.id)


async def _viewer(call: Call) -> Viewer:
    await call.node.catalogue.refresh()
    return call.node.agents.viewer(call.user)


def _is_shared_by_owner(item: Item[Agent]) -> bool:
    return item.value.owner_id is not None and item.value.shared


def _listed(item: Item[Agent]) -> ListedAgent:
    return shaped(ListedAgent, structs.asdict(item.value), id=item.id)


_browsing: list[Any] = [list_agent_choices, list_agent_tags, get_default_agent, get_agent_choice]
_sharing: list[Any] = [find_colleague, list_agent_colleagues]
_oversight: list[Any] = [list_shared_agents, withdraw_shared_agent]
router = Router(
    "/",
    route_handlers=[
        Router(
            "/agents",
            route_handlers=[*_browsing, *_sharing, *own_agents.editing_routes()],
            opt=needs(Permission.AGENT_READ),
        ),
        SystemAgents().router("/admin/agents"),
        Router("/admin/shared-agents", route_handlers=_oversight, opt=needs(Permission.AGENT_WRITE)),
    ],
    tags=["Agents"],
)
