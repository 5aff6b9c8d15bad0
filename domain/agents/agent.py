"""Agents: a persona, with the models, tools and knowledge that it may use, and the people whom it is for."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple
from uuid import UUID

from msgspec import Meta

from domain.configuration import Configuration, Name
from domain.events import Code
from domain.identity.permissions import Permission
from domain.names import canonical
from domain.settings import Limit

Ids = Annotated[tuple[UUID, ...], Meta(max_length=200)]
Names = Annotated[tuple[Name, ...], Meta(max_length=200)]
Status = Literal["draft", "published", "archived"]
Visibility = Literal["private", "everyone", "chosen"]


class Agent(Configuration, frozen=True):
    """Its lists only narrow what its user has. They grant nothing."""

    kind = Code("agent")
    name_field = "key"
    managed_fields = ("owner_id",)

    name: Name
    system_prompt: Annotated[str, Meta(max_length=20_000)]
    description: Annotated[str, Meta(max_length=1000)] = ""
    icon: Annotated[str, Meta(max_length=32, description="An emoji, or a few letters.")] = ""
    tags: Annotated[tuple[Name, ...], Meta(max_length=20)] = ()
    starter_prompts: Annotated[
        tuple[Annotated[str, Meta(min_length=1, max_length=1000)], ...], Meta(max_length=10)
    ] = ()
    model_id: UUID | None = None
    fast_model_id: UUID | None = None
    premium_model_id: UUID | None = None
    tools: Names | None = None
    """None means all the built-in ones."""
    skill_ids: Ids | None = None
    """None means all that its user has."""
    mcp_server_ids: Ids = ()
    knowledge_base_ids: Ids = ()
    max_turns_per_run: Limit | None = None
    max_tokens_per_run: Limit | None = None
    max_concurrent_runs: Limit | None = None
    status: Status = "published"
    visibility: Visibility = "private"
    roles: Names = ()
    department_ids: Ids = ()
    user_ids: Annotated[frozenset[UUID], Meta(max_length=5000)] = frozenset()
    owner_id: UUID | None = None
    """None for a system agent."""

    @property
    def key(self) -> str:
        """No name holds a line break, so one owner's names never meet another's."""
        return f"{self.owner_id or 'system'}\n{canonical(self.name)}"

    @property
    def portable(self) -> bool:
        return self.owner_id is None

    @property
    def shared(self) -> bool:
        return self.status == "published" and self.visibility != "private"


class Viewer(NamedTuple):
    """A person, with all that decides which agents they have."""

    id: UUID
    roles: frozenset[str]
    department_ids: Sequence[UUID]
    """Their department and those above it."""
    permissions: frozenset[Permission]

    def edits(self, agent: Agent) -> bool:
        return agent.owner_id == self.id if agent.owner_id else Permission.AGENT_WRITE in self.permissions

    def uses(self, agent: Agent) -> bool:
        """Those who edit a draft can try it."""
        if agent.status == "archived" or Permission.AGENT_READ not in self.permissions:
            return False
        return self.edits(agent) or (agent.shared and (agent.visibility == "everyone" or self._is_chosen(agent)))

    def _is_chosen(self, agent: Agent) -> bool:
        return (
            self.id in agent.user_ids
            or not self.roles.isdisjoint(agent.roles)
            or any(one in agent.department_ids for one in self.department_ids)
        )
