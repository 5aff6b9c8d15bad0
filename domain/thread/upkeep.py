"""Commands that look after a thread as a whole."""

from collections.abc import Sequence
from uuid import UUID

from msgspec import UNSET, Struct, UnsetType

from domain.events import Event
from domain.thread import events as e
from domain.thread.drafts import Piece
from domain.thread.runs import EndRun
from domain.thread.state import Thread


class UpdateThread(Struct, frozen=True):
    title: str | UnsetType = UNSET
    model_id: UUID | UnsetType | None = UNSET

    def decide(self, thread: Thread) -> list[Event]:
        events: list[Event] = []
        if self.title is not UNSET and self.title != thread.title:
            events.append(e.ThreadRenamed(self.title))
        if self.model_id is not UNSET and self.model_id != thread.model_id:
            events.append(e.ModelChosen(self.model_id))
        return events


class DeleteThread(Struct, frozen=True):
    draft: Sequence[Piece]

    def decide(self, thread: Thread) -> list[Event]:
        return [*EndRun(e.ExitReason.CANCELLED, self.draft).decide(thread), e.ThreadDeleted()]
