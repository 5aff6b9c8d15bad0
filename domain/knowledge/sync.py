"""The syncs of one knowledge base from its folder. They have a stream, so that all nodes know when the next is due."""

from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from domain.events import Event, Record


class Skipped(Struct, frozen=True):
    path: str
    reason: str


class SyncRequested(Event, frozen=True):
    topic = "knowledge_sync.requested.v1"


class SyncEnded(Event, frozen=True):
    topic = "knowledge_sync.ended.v1"

    requests: int
    """How many requests had been made when it began. A later one needs another sync."""
    base_version: int
    added: int = 0
    removed: int = 0
    failure: str = ""
    """Why it stopped early."""
    skipped: tuple[Skipped, ...] = ()


class Syncing(Struct, frozen=True):
    requests: int = 0
    requested: bool = False
    ended_at: datetime | None = None
    last: SyncEnded | None = None

    def is_due(self, base_version: int, every_minutes: int | None, now: datetime) -> bool:
        if self.requested or every_minutes is None:
            return self.requested
        if not (self.last and self.ended_at) or self.last.base_version != base_version:
            return True
        return now >= self.ended_at + timedelta(minutes=every_minutes)


def evolve(syncing: Syncing | None, record: Record) -> Syncing | None:
    before = syncing or Syncing()
    match event := record.event:
        case SyncRequested():
            return replace(before, requests=before.requests + 1, requested=True)
        case SyncEnded():
            return Syncing(before.requests, before.requests > event.requests, record.at, event)
    return syncing
