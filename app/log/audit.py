"""Writes audit entries that belong to no other stream. Each process has its own, so nodes never conflict."""

from typing import Any
from uuid import UUID, uuid4

from app.log.change import Change
from app.log.log import Log
from app.log.origin import origin
from app.log.repository import Repository
from domain.audit import ActionAudited
from domain.events import Code


class Audit:
    def __init__(self, log: Log) -> None:
        self._stream = Repository[bool](log, lambda _, __: True, megabytes=1).handle(uuid4())

    async def record(self, actor_id: UUID | None, action: str, resource_id: UUID | None, **details: str) -> None:
        """Returns once the entry is on disk."""
        entry = _entry(action, resource_id, details)
        await self._stream.change(lambda change: change.add(entry), actor_id)

    def record_with(self, change: Change[Any], action: str, about: UUID | None = None, **details: str) -> None:
        """Adds an entry to the same append. By default it is about the changed stream."""
        change.also(self._stream).add(_entry(action, about or change.stream.id, details))


def _entry(action: str, resource_id: UUID | None, details: dict[str, str]) -> ActionAudited:
    return ActionAudited(Code(action), resource_id, trace=origin.get().trace(), details=details)
