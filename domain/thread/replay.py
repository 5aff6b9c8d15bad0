"""A thread as it stood at a version, as auditors are shown it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal
from uuid import UUID

from msgspec import Struct

from domain.events import Record
from domain.thread import events as e
from domain.thread.evolve import evolve
from domain.thread.history import AssistantMessage, Message, ToolMessage, messages
from domain.thread.state import Thread


class ReplayedFile(Struct):
    id: UUID
    name: str
    version: int
    media_type: str
    size: int
    event: int
    """The version of the event that stored it, by which it is downloaded."""


class Moment(Struct):
    version: int
    at: datetime
    owner_id: UUID
    title: str
    deleted: bool
    active_run_id: UUID | None
    plan: tuple[e.Step, ...]
    uploads: list[ReplayedFile]
    artifacts: list[ReplayedFile]
    open_requests: list[e.RequestOpened]


class SentMessage(Struct):
    """A message as the model was sent it, which may be a note, or the preface of an earlier compaction."""

    version: int
    role: Literal["user", "assistant", "tool"]
    text: str
    tool_calls: tuple[e.ToolCall, ...] = ()


class Replay:
    """Is given a thread's events from the first on, or starts from its state after `last`."""

    def __init__(
        self, thread: Thread | None = None, last: Record | None = None, stored_at: Mapping[UUID, int] = {}
    ) -> None:
        self._thread, self._last, self._stored_at = thread, last, dict(stored_at)

    def add(self, record: Record) -> None:
        self._thread, self._last = evolve(self._thread, record), record
        if isinstance(record.event, e.FileEvent):
            self._stored_at[record.event.file_id] = record.originator_version

    def moment(self) -> Moment:
        thread, last = self._thread, self._last
        assert thread and last
        return Moment(
            last.originator_version,
            last.at,
            thread.owner_id,
            thread.title.title,
            thread.deleted,
            thread.run.id if thread.run else None,
            thread.context.plan,
            self._files(list(thread.uploads.values())),
            self._files(list(thread.artifacts.values())),
            thread.turn.open_requests,
        )

    def replaced_by(self, compaction: e.HistoryCompacted) -> list[SentMessage]:
        """What that compaction takes from the model, if it is the next event."""
        assert self._thread
        return [_sent(one) for one in messages(self._thread.context.history) if one.version < compaction.keep_from]

    def _files(self, files: list[e.FileEvent]) -> list[ReplayedFile]:
        shown = (
            ReplayedFile(f.file_id, f.name, f.version, f.content.media_type, f.content.size, self._stored_at[f.file_id])
            for f in files
        )
        return sorted(shown, key=lambda file: file.event)


def _sent(message: Message) -> SentMessage:
    if isinstance(message, AssistantMessage):
        return SentMessage(message.version, "assistant", message.text, message.tool_calls)
    return SentMessage(message.version, "tool" if isinstance(message, ToolMessage) else "user", message.text)
