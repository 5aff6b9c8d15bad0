"""The views that auditors list and export."""

from collections.abc import Sequence
from typing import Any

from app.api.records import Content, Listing
from app.log.log import Log
from app.log.origin import details_of
from domain.events import Event
from projections import records


class _Details(Content):
    async def read(self, log: Log, events: Sequence[Event]) -> list[dict[str, Any]]:
        return [{"details": details} for details in await details_of(log, events)]


_DETAILS = _Details("stream_id", {"details": dict[str, str]})
_QUESTION = Content("thread_id", {"prompt": str, "arguments": str})

CALLS = Listing("calls", records.MODEL_CALLS)

routes = [
    *Listing("log", records.AUDIT_LOG, _DETAILS).routes("/log"),
    *CALLS.routes("/calls"),
    *Listing("tool_calls", records.TOOL_CALLS).routes("/tool-calls"),
    *Listing("approvals", records.APPROVALS, _QUESTION).routes("/approvals"),
    *Listing("feedback", records.FEEDBACK, Content("thread_id", {"comment": str})).routes("/feedback"),
    *Listing("erasures", records.ERASURES).routes("/erasures"),
]
