"""The circuit breakers of this node. Saving a profile gives it a new one."""

import time
from uuid import UUID

from cachetools import LRUCache

from app.models.failures import ModelFailure
from domain.configuration import Item
from domain.models.breaker import Breaker
from domain.models.profiles import Model

_CLOSED = Breaker()


class Breakers:
    def __init__(self) -> None:
        self._faulty: LRUCache[tuple[UUID, int], Breaker] = LRUCache(1000)

    def of(self, model: Item[Model]) -> Breaker:
        return self._faulty.get((model.id, model.version), _CLOSED)

    def healthy(self, model: Item[Model]) -> bool:
        return self.of(model).admits(time.monotonic())

    def calling(self, model: Item[Model]) -> None:
        if (breaker := self.of(model)).faults:
            self._faulty[model.id, model.version] = breaker.tried(time.monotonic())

    def heard(self, model: Item[Model], failure: ModelFailure | None) -> None:
        """A failure that the request caused says nothing about the model, for or against."""
        if failure is None:
            self._faulty.pop((model.id, model.version), None)
        elif failure.blames_model:
            self._faulty[model.id, model.version] = self.of(model).failed(time.monotonic())
