"""The auditors' views as administrators see them: with ids, times and outcomes, and no text."""

from app.api.http.call import needs
from app.api.http.router import Router
from app.api.records import Listing
from domain.identity.permissions import Permission
from projections import records

router = Router(
    "/records",
    route_handlers=[
        *Listing("call_metadata", records.MODEL_CALLS).routes("/calls"),
        *Listing("tool_call_metadata", records.TOOL_CALLS).routes("/tool-calls"),
        *Listing("approval_metadata", records.APPROVALS).routes("/approvals"),
        *Listing("feedback_metadata", records.FEEDBACK).routes("/feedback"),
        *Listing("thread_metadata", records.THREADS).routes("/threads"),
    ],
    opt=needs(Permission.USAGE_READ),
)
