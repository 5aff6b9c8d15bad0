"""Saves agents through the generic routes, keeping the system's apart from each person's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from litestar.handlers import HTTPRouteHandler
from msgspec import structs

from app.api.configuration import Resource
from app.api.http.call import Call, needs
from app.api.http.paging import sliced
from app.tools.registry import BUILT_IN
from domain.agents.agent import Agent
from domain.agents.skills import Scope
from domain.configuration import Item, parsed, public_fields
from domain.errors import Conflict, Invalid, NotFound
from domain.identity.departments import Department
from domain.identity.permissions import BUILT_IN_ROLES, Permission, require
from domain.identity.roles import CustomRole
from domain.models.profiles import Model, usable
from projections.tables import Page, Window

MAX_PER_OWNER = 500


class SystemAgents(Resource[Agent]):
    def __init__(self, noun: str = "agent") -> None:
        super().__init__(Agent, noun)

    def owner_id(self, call: Call) -> UUID | None:
        return None

    async def held(self, call: Call) -> list[Item[Agent]]:
        await call.node.catalogue.refresh()
        owner_id = self.owner_id(call)
        return [item for item in call.node.catalogue.all(Agent).values() if item.value.owner_id == owner_id]

    async def page(self, call: Call, window: Window, name: str | None) -> Page[Item[Agent]]:
        key = name and Agent(name, "", owner_id=self.owner_id(call)).key
        return sliced([item for item in await self.held(call) if key is None or item.value.key == key], window)

    async def find(self, call: Call, item_id: UUID) -> Item[Agent]:
        item = await super().find(call, item_id)
        if item.value.owner_id != self.owner_id(call):
            raise NotFound("agent")
        return item

    async def create(self, call: Call, value: Agent) -> Item[Agent]:
        agent = structs.replace(value, owner_id=self.owner_id(call))
        await self.check(call, None, agent)
        with _naming(agent):
            return await super().create(call, agent)

    async def update(self, call: Call, item_id: UUID, fields: dict[str, Any], version: int | None) -> Item[Agent]:
        before = await self.find(call, item_id)
        after = parsed(Agent, public_fields(before.value) | fields)
        await self.check(call, before.value, after)
        with _naming(after):
            return await super().update(call, item_id, fields, before.version if version is None else version)

    async def remove(self, call: Call, item_id: UUID, version: int | None) -> None:
        await self.find(call, item_id)
        await super().remove(call, item_id, version)

    async def check(self, call: Call, before: Agent | None, after: Agent) -> None:
        """Only new references are checked, so that one whose target has since gone blocks no other edit."""
        await call.node.catalogue.refresh()
        known, kept = _referable(call, after), _references(before) if before else {}
        for noun, references in _references(after).items():
            if unknown := references - kept.get(noun, set()) - known[noun]:
                raise Invalid(f"{noun}.unknown", f"There is no {noun} “{min(map(str, unknown))}”.")


class OwnAgents(SystemAgents):
    def __init__(self) -> None:
        super().__init__("own_agent")
        self.reading, self.writing = needs(Permission.AGENT_READ), needs(Permission.AGENT_CREATE)

    def owner_id(self, call: Call) -> UUID | None:
        return call.user.id

    async def check(self, call: Call, before: Agent | None, after: Agent) -> None:
        if after.shared:
            require(Permission.AGENT_SHARE, call.permissions)
        if before is None and len(await self.held(call)) >= MAX_PER_OWNER:
            raise Conflict("agent.too_many", f"You have {MAX_PER_OWNER} agents already. Delete one first.")
        await super().check(call, before, after)

    def editing_routes(self) -> list[HTTPRouteHandler]:
        """All but the list and the item, at whose addresses people also browse the agents of others."""
        routes = self.routes()
        return [route for route in routes if route.name not in (f"list_{self.noun}s", f"get_{self.noun}")]


own_agents = OwnAgents()


def _references(agent: Agent) -> dict[str, set[Any]]:
    return {
        "model": {agent.model_id, agent.fast_model_id, agent.premium_model_id} - {None},
        "tool": set(agent.tools or ()),
        "skill": set(agent.skill_ids or ()),
        "role": set(agent.roles),
        "department": set(agent.department_ids),
    }


def _referable(call: Call, agent: Agent) -> dict[str, set[Any]]:
    catalogue = call.node.catalogue
    models, department_ids = catalogue.all(Model), catalogue.ancestry(call.user.value.department_id).ids
    skills = filter(None, map(call.node.skills.index.items.get, agent.skill_ids or ()))
    return {
        "model": set(usable(models, department_ids) if agent.owner_id else models),
        "tool": set(BUILT_IN),
        "skill": {
            one.id
            for one in skills
            if one.value.shelf.scope is not Scope.PERSONAL or one.value.shelf.holder_id == agent.owner_id
        },
        "role": {*BUILT_IN_ROLES, *(role.value.name for role in catalogue.all(CustomRole).values())},
        "department": set(catalogue.all(Department)),
    }


@contextmanager
def _naming(agent: Agent) -> Iterator[None]:
    """The refusal of a taken name quotes the key, which means nothing to a person."""
    try:
        yield
    except Conflict as conflict:
        if conflict.code == "name.taken":
            raise Conflict(conflict.code, f"The name “{agent.name}” is taken.") from None
        raise
