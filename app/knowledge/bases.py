"""Which knowledge bases a person may search or fill. It is decided in memory, since every run asks."""

from collections import defaultdict
from collections.abc import Mapping
from uuid import UUID

from app.configuration.catalogue import Catalogue
from domain.agents.agent import Agent
from domain.configuration import Item
from domain.identity.users import User
from domain.knowledge.bases import KnowledgeBase, PersonalBase

Base = Item[KnowledgeBase] | Item[PersonalBase]


class Bases:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._by_owner = catalogue.derived(PersonalBase, _by_owner)

    def get(self, base_id: UUID) -> Base | None:
        return self._catalogue.all(KnowledgeBase).get(base_id) or self._catalogue.all(PersonalBase).get(base_id)

    def owned_by(self, user_id: UUID) -> list[Item[PersonalBase]]:
        return self._by_owner().get(user_id, [])

    def readable(self, user: Item[User], agent: Item[Agent] | None = None) -> dict[UUID, Base]:
        """An agent can only narrow them."""
        found: list[Base] = [*self.owned_by(user.id)]
        if shared := self._catalogue.all(KnowledgeBase):
            ancestry = self._catalogue.ancestry(user.value.department_id).ids
            found += [
                base
                for base in shared.values()
                if base.value.enabled and base.value.readers.include(user.id, user.value, ancestry)
            ]
        return {base.id: base for base in found if agent is None or base.id in agent.value.knowledge_base_ids}


def _by_owner(bases: Mapping[UUID, Item[PersonalBase]]) -> Mapping[UUID, list[Item[PersonalBase]]]:
    owned = defaultdict(list)
    for base in bases.values():
        owned[base.value.owner_id].append(base)
    return owned
