"""Puts an outside call on record just before it leaves, so that one which never left is not in doubt."""

from uuid import UUID

from app.log.change import Change
from app.log.stream import Stream
from domain.thread.events import ToolSent
from domain.thread.runs import active
from domain.thread.state import Thread


class Sending:
    def __init__(self, stream: Stream[Thread], run_id: UUID, event: ToolSent) -> None:
        self.recorded = False
        self._stream = stream
        self._run_id = run_id
        self._event = event

    async def record(self) -> UUID:
        """Raises if the run has ended meanwhile. Returns our id of the call."""
        await self._stream.change(self._decide)
        self.recorded = True
        return self._event.call_id

    def _decide(self, change: Change[Thread]) -> None:
        assert change.state
        active(change.state, self._run_id)
        if not self.recorded:
            change.add(self._event)
