"""The views that auditors list and export."""

from app.api.records import Content, Listing
from projections import records

_DETAILS = Content("stream_id", {"details": dict[str, str]}, lambda event: {"details": getattr(event, "details", {})})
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
