"""The adapter for Anthropic's Messages."""

from app.models.adapter import Adapter
from app.models.anthropic import request, stream

ADAPTER = Adapter(
    "/v1/messages",
    "/v1/models?limit=1000",
    request.fields,
    request.encode,
    stream.reader,
    headers=request.headers,
    user_may_follow_tool=True,
    bound_to_head=True,
)
