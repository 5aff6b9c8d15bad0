"""The tools that exist, and what administrators have decided about each."""

from app.log.configuration import Catalogue
from app.tools import conversation, documents, files, memory, skills
from app.tools.tool import Tool
from domain.configuration import Item
from domain.tools import ToolPolicy

BUILT_IN = {
    member.spec.name: member
    for family in (files, documents, conversation, memory, skills)
    for member in vars(family).values()
    if isinstance(member, Tool)
}
_DEFAULT = ToolPolicy("default")


class Registry:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._saved = catalogue.derived(ToolPolicy, lambda items: {item.value.name: item for item in items.values()})
        self.enabled = catalogue.derived(
            ToolPolicy, lambda _: {n: tool for n, tool in BUILT_IN.items() if self.policy(tool).enabled}
        )

    def saved_policy(self, name: str) -> Item[ToolPolicy] | None:
        return self._saved().get(name)

    def policy(self, tool: Tool) -> ToolPolicy:
        return saved.value if (saved := self.saved_policy(tool.name)) else _DEFAULT

    def needs_approval(self, tool: Tool) -> bool:
        approval = self.policy(tool).approval
        return tool.needs_approval if approval is None else approval == "always"
