"""Skills: instructions and files that an agent loads when a task calls for them.

A skill is configuration, and small, since every node keeps all of them in memory. Each version of it points to a
package: a stream that lists its files, and never changes once it is written.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from domain.configuration import Configuration, Item
from domain.events import Code, Event, Record


class Scope(StrEnum):
    BUILT_IN = "built_in"
    SYSTEM = "system"
    DEPARTMENT = "department"
    PERSONAL = "personal"


class Shelf(Struct, frozen=True):
    """The skills of the organisation, of one department or of one person. Names on it are unique."""

    scope: Scope
    holder_id: UUID | None = None

    def key(self, name: str) -> str:
        return f"{self.holder_id or self.scope}/{name}"


class Skill(Configuration, frozen=True):
    kind = Code("skill")
    name_field = "key"

    key: str
    shelf: Shelf
    name: str
    description: str
    package_id: UUID | None = None
    """None for a built-in skill."""
    digest: str = ""
    enabled: bool = True

    @property
    def portable(self) -> bool:
        return False  # a skill travels as a zip, with its files


class SkillEntry(Struct, frozen=True):
    """One version of a skill, as an agent is told of it."""

    id: UUID
    version: int
    name: str
    description: str
    package_id: UUID | None
    personal: bool

    @classmethod
    def of(cls, item: Item[Skill]) -> "SkillEntry":
        skill, personal = item.value, item.value.shelf.scope is Scope.PERSONAL
        return cls(item.id, item.version, skill.name, skill.description, skill.package_id, personal)


class SkillPackageOpened(Event, frozen=True):
    """Gives the stream the key with which its files are sealed."""

    topic = "skill_package.opened.v1"


class SkillFileStored(Event, frozen=True):
    topic = "skill_file.stored.v1"

    blob: Code
    size: int
    path: str = ""


def evolve_package(blobs: dict[str, Code] | None, record: Record) -> dict[str, Code] | None:
    """The state of a package is the blob of each path."""
    match record.event:
        case SkillPackageOpened():
            return {}
        case SkillFileStored(path=path, blob=blob) if blobs is not None:
            return blobs | {path: blob}
    return blobs


def shelves_of(user_id: UUID, department_ids: Sequence[UUID]) -> tuple[Shelf, ...]:
    """From the widest to the narrowest, given the person's departments nearest first."""
    departments = (Shelf(Scope.DEPARTMENT, one) for one in reversed(department_ids))
    return Shelf(Scope.BUILT_IN), Shelf(Scope.SYSTEM), *departments, Shelf(Scope.PERSONAL, user_id)


class Index:
    """All skills at one moment, by shelf."""

    def __init__(self, items: Iterable[Item[Skill]]) -> None:
        self.items = {item.id: item for item in items}
        self._shelves: dict[Shelf, list[Item[Skill]]] = defaultdict(list)
        for item in self.items.values():
            self._shelves[item.value.shelf].append(item)
        self._visible: dict[tuple[Shelf, ...], tuple[SkillEntry, ...]] = {}

    def on(self, shelf: Shelf) -> Sequence[Item[Skill]]:
        return self._shelves.get(shelf, ())

    def visible(self, reach: Sequence[Shelf]) -> Sequence[SkillEntry]:
        """By name. A narrower shelf shadows a wider one, and a skill that is switched off shadows nothing."""
        shelves = tuple(shelf for shelf in reach if shelf in self._shelves)
        if shelves not in self._visible:
            named = {item.value.name: item for shelf in shelves for item in self.on(shelf) if item.value.enabled}
            self._visible[shelves] = tuple(SkillEntry.of(named[name]) for name in sorted(named))
        return self._visible[shelves]
