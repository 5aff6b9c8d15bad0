"""What is fixed for the length of a run, and how its output is masked."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from app.agents import Agents
from app.configuration.catalogue import Catalogue
from app.models.adapter import ToolSpec
from app.skills.library import Skills
from app.tools.registry import BUILT_IN, Audience, Registry
from app.tools.tool import Tool
from domain.agents import templates
from domain.agents.agent import Agent
from domain.agents.skills import SkillEntry
from domain.configuration import Item
from domain.identity.departments import Ancestry
from domain.identity.users import User
from domain.models.profiles import Model
from domain.thread.events import RunStarted, Trigger, Version
from domain.thread.masking import Blocklist, Mask
from domain.thread.state import Thread

_SHORTEST_SECRET = 12
"""Shorter ones, such as the key "ollama" or the folder "/data", are also ordinary words."""
_NO_AGENT = Agent("none", "")
_CHINESE = re.compile("[\u4e00-\u9fff]")
_TITLES = [{name: tool.titles[language] for name, tool in BUILT_IN.items()} for language in (0, 1)]


class Setup(NamedTuple):
    run_id: UUID
    user: Item[User]
    ancestry: Ancestry
    agent: Item[Agent] | None
    system: str
    personal: bool
    """Whether the system message holds someone's own text: a personal skill, or a personal agent's persona."""
    tools: Mapping[str, Tool]
    specs: Sequence[ToolSpec]
    skills: Sequence[SkillEntry]
    configuration: tuple[Version, ...]

    def fits(self, thread: Thread) -> bool:
        """Not if the thread's agent is out of its owner's reach, or was changed meanwhile. No run may start then."""
        return thread.agent_id == (self.agent.id if self.agent else None)

    def start(self, trigger: Trigger, node: int, idempotency_key: str | None = None) -> RunStarted:
        who, agent_id = (self.user.id, self.user.value.department_id), self.agent.id if self.agent else None
        return RunStarted(self.run_id, trigger, node, *who, idempotency_key, self.configuration, agent_id)


class Setups:
    def __init__(
        self, catalogue: Catalogue, agents: Agents, registry: Registry, skills: Skills, own_secrets: Iterable[str]
    ) -> None:
        """`own_secrets` are this server's paths and credentials."""
        self._catalogue = catalogue
        self._agents = agents
        self._registry = registry
        self._skills = skills
        self._templates = catalogue.derived(
            templates.Template, lambda items: cache(partial(templates.in_force, items.values()))
        )
        self._blocked: tuple[tuple[str, ...], Blocklist] = (), Blocklist(())
        own = list(own_secrets)
        self._secrets = catalogue.derived(
            Model, lambda items: _long([*own, *(m.value.api_key for m in items.values())])
        )

    def new(self, user: Item[User], thread: Thread) -> Setup:
        agent, ancestry = self._agents.usable(user, thread.agent_id), self._catalogue.ancestry(user.value.department_id)
        chosen, department_ids = agent.value if agent else _NO_AGENT, tuple(ancestry.ids)
        named = dict.fromkeys(BUILT_IN if chosen.tools is None else chosen.tools)
        offered = self._registry.offered(Audience(user, agent, department_ids))
        tools = {name: tool for name, tool in offered.items() if name in named or name not in BUILT_IN}
        policies = self._registry.saved_policies(named.keys() | tools.keys())
        in_force = self._templates()(department_ids)
        skills = self._skills.visible(user, chosen.skill_ids) if "use_skill" in tools else ()
        index = [(skill.name, skill.description) for skill in skills]
        used: list[Item[Any] | SkillEntry | None] = [user, self._catalogue.settings_item, agent]
        used += [*ancestry.departments, *in_force, *skills, *policies]
        return Setup(
            uuid4(),
            user,
            ancestry,
            agent,
            templates.system_message(in_force, ancestry.rules, chosen.system_prompt, index),
            chosen.owner_id is not None or any(skill.personal for skill in skills),
            tools,
            [tool.spec for tool in tools.values()],
            skills,
            tuple(Version(item.id, item.version) for item in used if item and item.version),
        )

    def mask(self, setup: Setup, thread: Thread) -> Mask:
        terms = self._catalogue.settings.blocked_terms
        if terms is not self._blocked[0]:
            self._blocked = terms, Blocklist(terms)
        secrets = self._secrets().union(map(str, (thread.id, thread.owner_id, setup.run_id)))
        asked = thread.context.asked[:20_000]
        titles = _TITLES[bool(_CHINESE.search(asked[:200]))]
        if "(" in asked:  # a function in the person's own code may have a tool's name
            titles = {name: title for name, title in titles.items() if f"{name}(" not in asked}
        return Mask(self._blocked[1], secrets, titles)


def _long(secrets: Iterable[str | None]) -> frozenset[str]:
    return frozenset(secret.strip() for secret in secrets if secret and len(secret.strip()) >= _SHORTEST_SECRET)
