"""What is fixed for the length of a run, and how its output is masked."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from app.log.configuration import Catalogue
from app.models.adapter import ToolSpec
from app.skills.library import Skills
from app.tools.registry import BUILT_IN, Registry
from app.tools.tool import Tool
from domain import templates
from domain.agents import Agent
from domain.configuration import Item
from domain.masking import Blocklist, Mask
from domain.models import Model
from domain.skills import SkillEntry
from domain.thread.events import RunStarted, Trigger, Version
from domain.thread.state import Thread
from domain.users import User

_SHORTEST_SECRET = 12
"""Shorter ones, such as the key "ollama" or the folder "/data", are also ordinary words."""
_CHINESE = re.compile("[\u4e00-\u9fff]")
_TITLES = [{name: tool.titles[language] for name, tool in BUILT_IN.items()} for language in (0, 1)]


class Setup(NamedTuple):
    run_id: UUID
    user: Item[User]
    agent: Item[Agent] | None
    system: str
    personal: bool
    """Whether the system message holds this person's own text."""
    tools: Mapping[str, Tool]
    specs: Sequence[ToolSpec]
    skills: Sequence[SkillEntry]
    configuration: tuple[Version, ...]

    def start(self, trigger: Trigger, node: int, idempotency_key: str | None = None) -> RunStarted:
        who, agent_id = (self.user.id, self.user.value.department_id), self.agent.id if self.agent else None
        return RunStarted(self.run_id, trigger, node, *who, idempotency_key, self.configuration, agent_id)


class Setups:
    def __init__(self, catalogue: Catalogue, registry: Registry, skills: Skills, own_secrets: Iterable[str]) -> None:
        """`own_secrets` are this server's paths and credentials."""
        self._catalogue = catalogue
        self._registry = registry
        self._skills = skills
        self._templates = catalogue.derived(templates.Template, lambda items: templates.in_force(items.values()))
        self._blocked: tuple[tuple[str, ...], Blocklist] = (), Blocklist(())
        own = list(own_secrets)
        self._secrets = catalogue.derived(
            Model, lambda items: _long([*own, *(m.value.api_key for m in items.values())])
        )

    def new(self, user: Item[User], thread: Thread) -> Setup:
        agent = self._catalogue.all(Agent).get(thread.agent_id) if thread.agent_id else None
        tools, in_force = self._registry.enabled(), self._templates()
        skills = self._skills.visible(user) if "use_skill" in tools else ()
        used: list[Item[Any] | SkillEntry] = [user, self._catalogue.settings_item, *in_force, *skills]
        return Setup(
            uuid4(),
            user,
            agent,
            templates.system_message(in_force, [(skill.name, skill.description) for skill in skills]),
            any(skill.personal for skill in skills),
            tools,
            [tool.spec for tool in tools.values()],
            skills,
            tuple(Version(item.id, item.version) for item in used if item.version),
        )

    def mask(self, setup: Setup, thread: Thread) -> Mask:
        terms = self._catalogue.settings.blocked_terms
        if terms is not self._blocked[0]:
            self._blocked = terms, Blocklist(terms)
        secrets = self._secrets().union(map(str, (thread.id, thread.owner_id, setup.run_id)))
        return Mask(self._blocked[1], secrets, _TITLES[bool(_CHINESE.search(thread.context.asked[:200]))])


def _long(secrets: Iterable[str | None]) -> frozenset[str]:
    return frozenset(secret.strip() for secret in secrets if secret and len(secret.strip()) >= _SHORTEST_SECRET)
