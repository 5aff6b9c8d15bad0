"""Gives the routing choice what it needs: the catalogue, and the health and the queue of each model."""

from collections.abc import Iterable

from app.configuration.catalogue import Catalogue
from app.models.breakers import Breakers
from app.models.queues import Queues
from app.runtime.setup import Setup
from domain.configuration import Item
from domain.identity.users import User
from domain.models import routing
from domain.models.profiles import Model, usable
from domain.models.routing import Models, Route
from domain.thread.state import Thread


class Routing:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.breakers = Breakers()
        self.queues = Queues()

    def usable(self, user: Item[User]) -> Models:
        return usable(self._catalogue.all(Model), self._catalogue.ancestry(user.value.department_id).ids)

    def route(self, setup: Setup, thread: Thread) -> Route:
        departments = setup.ancestry.departments
        defaults = [*(one.value.default_model_id for one in departments), self._catalogue.settings.default_model_id]
        wish = routing.wish_of(thread, setup.agent.value if setup.agent else None, defaults)
        setbacks = thread.run.setbacks if thread.run else ()
        return routing.route(self.usable(setup.user), wish, setbacks, self.breakers.healthy)

    def first_healthy(self, models: Iterable[Item[Model]]) -> Item[Model] | None:
        return next(filter(self.breakers.healthy, models), None)
