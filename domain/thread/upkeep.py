"""Commands that look after a thread as a whole."""

from collections.abc import Sequence
from uuid import UUID

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from domain.events import Event
from domain.thread import events as e
from domain.thread.drafts import Piece
from domain.thread.runs import EndRun
from domain.thread.state import Thread


class UpdateThread(Struct, frozen=True):
    title: str | UnsetType = UNSET
    model_id: UUID | UnsetType | None = UNSET
    agent_id: UUID | UnsetType | None = UNSET
    tier: e.Tier | UnsetType | None = UNSET
    pinned: bool | UnsetType = UNSET
    favourite: bool | UnsetType = UNSET
    archived: bool | UnsetType = UNSET

    def decide(self, thread: Thread) -> list[Event]:
        events: list[Event] = []
        if self.title is not UNSET and e.ThreadRenamed(self.title) != thread.title:
            events.append(e.ThreadRenamed(self.title))
        if (self.model_id, self.tier) != (UNSET, UNSET):  # either one replaces the whole choice
            choice = e.ModelChosen(self.model_id or None, self.tier or None)
            if choice != e.ModelChosen(thread.model_id, thread.tier):
                events.append(choice)
        if self.agent_id is not UNSET and self.agent_id != thread.agent_id:
            events.append(e.AgentChosen(self.agent_id))
        given = {name: getattr(self, name) for name in e.ThreadFiled.__struct_fields__}
        filing = replace(thread.filing, **{name: value for name, value in given.items() if value is not UNSET})
        return events if filing == thread.filing else [*events, filing]


class DeleteThread(Struct, frozen=True):
    draft: Sequence[Piece]

    def decide(self, thread: Thread) -> list[Event]:
        return [*EndRun(e.ExitReason.CANCELLED, self.draft).decide(thread), e.ThreadDeleted()]
