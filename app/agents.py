"""Which agents a person has. It is all in memory."""

from uuid import UUID

from app.configuration.catalogue import Catalogue
from domain.agents.agent import Agent, Viewer
from domain.agents.index import AgentIndex
from domain.configuration import Item
from domain.identity.users import User


class Agents:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.index = catalogue.derived(Agent, lambda items: AgentIndex(items.values()))

    def viewer(self, user: Item[User]) -> Viewer:
        departments = self._catalogue.ancestry(user.value.department_id).ids
        return Viewer(user.id, user.value.roles, departments, self._catalogue.permissions(user.value))

    def usable(self, user: Item[User], agent_id: UUID | None) -> Item[Agent] | None:
        agent = self._catalogue.all(Agent).get(agent_id) if agent_id else None
        return agent if agent and self.viewer(user).uses(agent.value) else None

    def default_id(self, user: Item[User]) -> UUID | None:
        """The nearest default that this person may use: their department's, one above it, or the organisation's."""
        departments = self._catalogue.ancestry(user.value.department_id).departments
        defaults = [*(one.value.default_agent_id for one in departments), self._catalogue.settings.default_agent_id]
        return next((agent_id for agent_id in defaults if self.usable(user, agent_id)), None)
