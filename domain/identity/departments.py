"""The department tree, and what its members inherit from it."""

from collections.abc import Mapping
from typing import Annotated
from uuid import UUID

from msgspec import Meta, Struct

from domain.configuration import Configuration, Item, Name
from domain.events import Code


class Department(Configuration, frozen=True):
    kind = Code("department")

    name: Name
    parent_id: UUID | None = None
    default_model_id: UUID | None = None
    default_agent_id: UUID | None = None
    rules: Annotated[str, Meta(max_length=20_000)] = ""


class Ancestry(Struct, frozen=True):
    """A department and those above it, nearest first. The nearest default wins, and all rules apply."""

    departments: tuple[Item[Department], ...] = ()

    @property
    def ids(self) -> list[UUID]:
        return [department.id for department in self.departments]

    @property
    def default_model_id(self) -> UUID | None:
        return next(filter(None, (one.value.default_model_id for one in self.departments)), None)

    @property
    def rules(self) -> list[str]:
        """From the top of the tree down."""
        return [one.value.rules for one in reversed(self.departments) if one.value.rules]


def ancestry(departments: Mapping[UUID, Item[Department]], department_id: UUID | None) -> Ancestry:
    line: dict[UUID, Item[Department]] = {}
    # A node that has read half of a reorganisation may see a circle that the log never held.
    while department_id and department_id not in line and (department := departments.get(department_id)):
        line[department_id] = department
        department_id = department.value.parent_id
    return Ancestry(tuple(line.values()))


def subtree(departments: Mapping[UUID, Item[Department]], root_id: UUID) -> list[UUID]:
    """A department and all those below it."""
    children: dict[UUID | None, list[UUID]] = {}
    for department in departments.values():
        children.setdefault(department.value.parent_id, []).append(department.id)
    found = [root_id]
    for department_id in found:
        found += children.pop(department_id, ())
    return found
