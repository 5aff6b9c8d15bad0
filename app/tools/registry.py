"""The tools that exist, what administrators have decided about each, and which of them a run is offered."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, Protocol
from uuid import UUID

from app.configuration.catalogue import Catalogue
from app.tools import code, conversation, documents, files, knowledge, memory, oa, skills, web
from app.tools.tool import Tool
from domain.agents.agent import Agent
from domain.configuration import Item
from domain.identity.users import User
from domain.tools.policy import ToolPolicy, in_force

BUILT_IN = {
    member.spec.name: member
    for family in (files, documents, conversation, memory, knowledge, skills, code, oa, web)
    for member in vars(family).values()
    if isinstance(member, Tool)
}


class Audience(NamedTuple):
    """Whom a run's tools are for."""

    user: Item[User]
    agent: Item[Agent] | None
    department_ids: Sequence[UUID] = ()
    """The person's department, and those above it."""


Condition = Callable[[Audience], bool | str]
"""Whether a tool is offered. Text means yes, and is added to its description. It is asked as each run starts."""


class Source(Protocol):
    """Tools that are not built in."""

    def all(self) -> Mapping[str, Tool]: ...

    def offered(self, audience: Audience) -> Mapping[str, Tool]: ...


class Registry:
    def __init__(self, catalogue: Catalogue) -> None:
        self.sources: list[Source] = []
        self._conditions: dict[str, Condition] = {}
        self._saved = catalogue.derived(ToolPolicy, lambda items: {item.value.name: item for item in items.values()})

    def all(self) -> Mapping[str, Tool]:
        return BUILT_IN | {name: tool for source in self.sources for name, tool in source.all().items()}

    def offer_when(self, condition: Condition, *tools: Tool) -> None:
        """For built-in tools that need something to be configured or usable."""
        self._conditions |= dict.fromkeys((tool.name for tool in tools), condition)

    def offered(self, audience: Audience) -> Mapping[str, Tool]:
        """The tools of a run. While nothing changes, their specs are the same objects, which the gateway relies on."""
        tools = self.admitted(BUILT_IN.values(), audience)
        for name, condition in self._conditions.items():
            if not (verdict := name in tools and condition(audience)):
                tools.pop(name, None)
            elif isinstance(verdict, str):
                tools[name] = _described(name, verdict)
        for source in self.sources:
            tools |= source.offered(audience)
        return tools

    def admitted(self, tools: Iterable[Tool], audience: Audience) -> dict[str, Tool]:
        saved, departments = self._saved(), audience.department_ids
        by_name = {tool.spec.name: tool for tool in tools}
        for name in saved.keys() & by_name.keys():
            if not saved[name].value.admits(departments):
                del by_name[name]
        return by_name

    def saved_policies(self, names: Container[str]) -> list[Item[ToolPolicy]]:
        return [item for name, item in self._saved().items() if name in names]

    def saved_policy(self, name: str) -> Item[ToolPolicy] | None:
        return self._saved().get(name)

    def policy(self, tool: Tool) -> ToolPolicy:
        return in_force(saved.value, tool.defaults) if (saved := self.saved_policy(tool.name)) else tool.defaults

    def needs_approval(self, tool: Tool, arguments: dict[str, Any] | None = None) -> bool:
        """Without arguments: whether any call may need it."""
        if approval := self.policy(tool).approval:
            return approval == "always"
        if isinstance(tool.needs_approval, bool):
            return tool.needs_approval
        return arguments is None or tool.needs_approval(arguments)


@lru_cache(1024)
def _described(name: str, addition: str) -> Tool:
    tool = BUILT_IN[name]
    return replace(tool, spec=tool.spec._replace(description=f"{tool.spec.description} {addition}"))
