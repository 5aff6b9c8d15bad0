"""What other nodes, and this one before its restart, have used of the limits. It is read once a second."""

import time
from collections import Counter
from uuid import UUID

from app.configuration.catalogue import Catalogue
from app.log.log import Log
from app.models.queues import Queues
from app.views.projector import Projector
from domain.models.capacity import Load
from domain.models.profiles import Model
from projections import model_calls, runs


class Peers:
    def __init__(self, log: Log, views: Projector, catalogue: Catalogue, queues: Queues) -> None:
        self._log = log
        self._views = views
        self._catalogue = catalogue
        self._queues = queues
        self._refresh_on_news = log.on_news(self.refresh)
        self.active: Counter[UUID] = Counter()
        """Runs, by user and by agent."""
        self.started: dict[UUID, list[float]] = {}
        """When each user started runs in the last minute, on this node's monotonic clock."""

    async def keep_up(self) -> None:
        """Only the load of a limited model changes with time alone."""
        await (self.refresh() if self._limited() else self._refresh_on_news())

    async def refresh(self) -> None:
        await self._log.writer.connected.wait()
        await self._views.catch_up()
        pool, node, models = self._log.pool, self._log.writer.node, self._catalogue.all(Model)
        rows, now = await runs.on_other_nodes(pool, node), time.monotonic()
        self.active, self.started = Counter(), {}
        for user_id, agent_id, active, ages_s in rows:
            self.active.update({user_id: active, agent_id: active} if agent_id else {user_id: active})
            self.started.setdefault(user_id, []).extend(now - age_s for age_s in ages_s or ())
        limited = self._limited()
        loads = await model_calls.on_other_nodes(pool, node, limited) if limited else []
        self._queues.advance(models, {model_id: Load(*counts) for model_id, *counts in loads})

    def _limited(self) -> list[UUID]:
        models = self._catalogue.all(Model).values()
        return [model.id for model in models if model.value.max_concurrent_calls or model.value.max_requests_per_minute]
