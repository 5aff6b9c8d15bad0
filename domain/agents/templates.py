"""The system message: the skeleton, the organisation's rules, the agent's persona and the index of skills."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta

from domain.agents import prompt
from domain.configuration import Configuration, Item, Name
from domain.events import Code

_INDEXED_SKILLS = 30


class Template(Configuration, frozen=True):
    """A skeleton replaces the built-in one, and rules add to it."""

    kind = Code("template")

    name: Name
    layer: Literal["skeleton", "rules"]
    text: Annotated[str, Meta(min_length=1, max_length=20_000)]
    enabled: bool = True
    department_id: UUID | None = None
    """If given, it holds only for the people in and under that department."""


def in_force(templates: Iterable[Item[Template]], department_ids: Sequence[UUID]) -> list[Item[Template]]:
    """The nearest department's newest skeleton, and all rules from the top down. Departments come nearest first."""
    depth = {holder: level for level, holder in enumerate([None, *reversed(department_ids)])}
    enabled = [template for template in templates if template.value.enabled and template.value.department_id in depth]
    enabled.sort(key=lambda template: depth[template.value.department_id])
    skeletons = [template for template in enabled if template.value.layer == "skeleton"]
    return [*skeletons[-1:], *(template for template in enabled if template.value.layer == "rules")]


def system_message(
    templates: Sequence[Item[Template]],
    department_rules: Sequence[str],
    persona: str,
    skills: Sequence[tuple[str, str]],
) -> str:
    """Holds no time, name or count, so that it stays the same from one request to the next."""
    skeleton = next((t.value.text for t in templates if t.value.layer == "skeleton"), prompt.SKELETON)
    sections = [skeleton]
    if rules := [*(t.value.text for t in templates if t.value.layer == "rules"), *department_rules]:
        sections += ["# The organisation's rules", *rules]
    if persona.strip():
        sections += ["# Your role", persona]
    if skills:
        index = [f"- {name}: {' '.join(description.split())}" for name, description in skills[:_INDEXED_SKILLS]]
        more = ["list_skills shows more."] if len(skills) > _INDEXED_SKILLS else []
        sections += ["# Skills", "\n".join(["When one fits the task, load it with use_skill first.", *index, *more])]
    return "\n\n".join(sections)
