"""Agents: a persona, with the models, tools and knowledge that it may use."""

from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta

from domain.configuration import Configuration, Name
from domain.events import Code
from domain.settings import Limit

Ids = Annotated[tuple[UUID, ...], Meta(max_length=200)]


class Agent(Configuration, frozen=True):
    kind = Code("agent")

    name: Name
    system_prompt: Annotated[str, Meta(max_length=20_000)]
    model_id: UUID | None = None
    fast_model_id: UUID | None = None
    premium_model_id: UUID | None = None
    tools: tuple[str, ...] | None = None
    """None means all the built-in ones."""
    mcp_server_ids: Ids = ()
    knowledge_base_ids: Ids = ()
    max_turns_per_run: Limit | None = None
    max_tokens_per_run: Limit | None = None
    max_concurrent_runs: Limit | None = None
    visibility: Literal["private", "everyone", "chosen"] = "private"

    @property
    def portable(self) -> bool:
        return self.visibility != "private"
