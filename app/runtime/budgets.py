"""Reads how a person's budgets stand. The figures come from the log, so they hold on every node."""

import asyncio
import contextlib
from datetime import datetime
from typing import NamedTuple

from app.configuration.catalogue import Catalogue
from app.views.projector import Projector
from domain.configuration import Item
from domain.identity.departments import Department, subtree
from domain.identity.users import User
from domain.models import quotas
from domain.models.quotas import Budget, Quota
from projections import usage
from projections.tables import Pool

_PATIENCE_S = 1


class Budgets(NamedTuple):
    catalogue: Catalogue
    views: Projector
    pool: Pool

    async def of(self, user: Item[User]) -> list[Budget]:
        """Asks the database only if a quota applies."""
        every = [item.value for item in self.catalogue.all(Quota).values()]
        applying = every and quotas.applying(every, user.id, self.catalogue.ancestry(user.value.department_id).ids)
        if not applying:
            return []
        with contextlib.suppress(TimeoutError):  # views that lag must not stop all work
            async with asyncio.timeout(_PATIENCE_S):
                await self.views.catch_up()
        today, standing = datetime.now().astimezone().date(), []
        for quota in applying:
            if quota.department_id:
                among = usage.Among(department_ids=subtree(self.catalogue.all(Department), quota.department_id))
            else:
                among = usage.Among(user_id=user.id)
            standing += quotas.budgets(quota, today, *await usage.spent(self.pool, among, today))
        return standing
