"""Searches agents by name, tag and description."""

from collections.abc import Iterable
from typing import NamedTuple

from domain.agents.agent import Agent
from domain.configuration import Item
from domain.names import canonical


class _Entry(NamedTuple):
    name: str
    tags: tuple[str, ...]
    text: str
    item: Item[Agent]

    @classmethod
    def of(cls, item: Item[Agent]) -> "_Entry":
        name, tags = canonical(item.value.name), tuple(map(canonical, item.value.tags))
        return cls(name, tags, "\n".join([name, *tags, canonical(item.value.description)]), item)


class AgentIndex:
    """All agents at one moment: the system's first, then by name."""

    def __init__(self, items: Iterable[Item[Agent]]) -> None:
        self._entries = sorted(map(_Entry.of, items), key=lambda one: (bool(one.item.value.owner_id), one.name))

    def search(self, query: str, tag: str | None = None) -> list[Item[Agent]]:
        """Each word may stand anywhere, since Chinese marks no word's end. Names that hold the most words lead."""
        words, found = set(canonical(query).split()), self._entries
        if tag := canonical(tag or ""):
            found = [entry for entry in found if tag in entry.tags]
        for word in words:
            found = [entry for entry in found if word in entry.text]
        if words:
            found = sorted(found, key=lambda entry: -sum(word in entry.name for word in words))
        return [entry.item for entry in found]
