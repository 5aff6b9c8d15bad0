"""Agents, under the names by which clients ask for a model."""

from uuid import UUID

from litestar import get
from msgspec import Struct

from app.api.http.call import Call
from domain.agents.agent import Agent
from domain.configuration import Item
from domain.errors import NotFound
from domain.identity.permissions import Permission

DEFAULT = "lobster"
"""The caller's default agent, or none."""


class AgentAsModel(Struct):
    id: str
    name: str
    description: str = ""
    object: str = "model"
    created: int = 0
    owned_by: str = "lobster"


class AgentsAsModels(Struct):
    data: list[AgentAsModel]
    object: str = "list"


@get("/models")
async def list_agents_as_models(request: Call) -> AgentsAsModels:
    """`lobster`, which is the caller's default agent, and the agents that the caller may use."""
    return AgentsAsModels([_shown(None), *map(_shown, await _listed(request))])


@get("/models/{model:path}")
async def get_agent_as_model(request: Call, model: str) -> AgentAsModel:
    model = model.removeprefix("/")  # a name may hold slashes
    agent_id = await agent_named(request, model)
    listed = {agent.id: agent for agent in await _listed(request)}
    return _shown(listed[agent_id]) if model != DEFAULT and agent_id in listed else AgentAsModel(model, model)


async def agent_named(call: Call, model: str) -> UUID | None:
    """Takes an agent's id, or its name if the caller has only one of that name."""
    agents = call.node.agents
    if model == DEFAULT:
        return agents.default_id(call.user)
    try:
        agent_id = UUID(model)
    except ValueError:
        named = [agent.id for agent in await _listed(call) if agent.value.name == model]
        if len(named) != 1:
            raise NotFound("model") from None
        return named[0]
    if not agents.usable(call.user, agent_id):
        await call.node.catalogue.refresh()
        if not agents.usable(call.user, agent_id):
            raise NotFound("model")
    return agent_id


async def _listed(call: Call) -> list[Item[Agent]]:
    if Permission.AGENT_READ not in call.permissions:
        return []
    await call.node.catalogue.refresh()
    viewer = call.node.agents.viewer(call.user)
    return [agent for agent in call.node.catalogue.all(Agent).values() if viewer.uses(agent.value)]


def _shown(agent: Item[Agent] | None) -> AgentAsModel:
    if agent is None:
        return AgentAsModel(DEFAULT, "Lobster")
    return AgentAsModel(str(agent.id), agent.value.name, agent.value.description)
