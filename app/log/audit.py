"""Writes audit entries that belong to no other stream. Each process has its own, so nodes never conflict."""

from typing import Any
from uuid import UUID, uuid4

from app.log.change import Change
from app.log.log import Log
from app.log.repository import Repository
from domain.audit import ActionAudited
from domain.events import Code


class Audit:
    def __init__(self, log: Log) -> None:
        self._stream = Repository[bool](log, lambda _, __: True, megabytes=1).handle(uuid4())

    async def record(self, actor_id: UUID | None, action: str, resource_id: UUID | None, **details: str) -> None:
        """Returns once the entry is on disk."""
        entry = ActionAudited(Code(action), resource_id, details)
        await self._stream.change(lambda change: change.add(entry), actor_id)

    def record_with(self, change: Change[Any], action: str, **details: str) -> None:
        """Adds an entry about the changed stream to the same append."""
        change.also(self._stream).add(ActionAudited(Code(action), change.stream.id, details))
