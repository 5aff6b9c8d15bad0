"""The system message: the skeleton, the organisation's rules and the index of skills."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from msgspec import Meta

from domain import prompt
from domain.configuration import Configuration, Item, Name
from domain.events import Code

_INDEXED_SKILLS = 30


class Template(Configuration, frozen=True):
    """The newest enabled skeleton replaces the built-in one. All enabled rules apply, oldest first."""

    kind = Code("template")

    name: Name
    layer: Literal["skeleton", "rules"]
    text: Annotated[str, Meta(min_length=1, max_length=20_000)]
    enabled: bool = True


def in_force(templates: Iterable[Item[Template]]) -> list[Item[Template]]:
    enabled = [template for template in templates if template.value.enabled]
    skeletons = [template for template in enabled if template.value.layer == "skeleton"]
    return [*skeletons[-1:], *(template for template in enabled if template.value.layer == "rules")]


def system_message(templates: Sequence[Item[Template]], skills: Sequence[tuple[str, str]]) -> str:
    """Holds no time, name or count, so that it stays the same from one request to the next."""
    skeleton = next((t.value.text for t in templates if t.value.layer == "skeleton"), prompt.SKELETON)
    sections = [skeleton]
    if rules := [template.value.text for template in templates if template.value.layer == "rules"]:
        sections += ["# The organisation's rules", *rules]
    if skills:
        index = [f"- {name}: {' '.join(description.split())}" for name, description in skills[:_INDEXED_SKILLS]]
        more = ["list_skills shows more."] if len(skills) > _INDEXED_SKILLS else []
        sections += ["# Skills", "\n".join(["When one fits the task, load it with use_skill first.", *index, *more])]
    return "\n\n".join(sections)
