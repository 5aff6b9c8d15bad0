"""The organisation's settings: a kind of configuration with exactly one item."""

from typing import Annotated
from uuid import UUID

from msgspec import Meta

from domain.configuration import Configuration
from domain.events import Code

SETTINGS_ID = UUID("00000000-0000-4000-8000-000000000001")

Limit = Annotated[int, Meta(ge=1, le=10**9)]


class Settings(Configuration, frozen=True):
    kind = Code("settings")
    name_field = None

    default_model_id: UUID | None = None
    default_agent_id: UUID | None = None
    summary_model_id: UUID | None = None
    max_runs_per_user: Limit = 5
    max_runs_per_user_per_minute: Limit = 60
    max_streams_per_user: Limit = 10_000
    max_read_tool_calls_per_minute: Limit = 120
    max_write_tool_calls_per_minute: Limit = 60
    max_batch_write_tool_calls_per_minute: Limit = 20
    max_destructive_tool_calls_per_minute: Limit = 10
    max_turns_per_run: Limit = 50
    pending_request_expiry_s: Limit | None = None
    blocked_terms: Annotated[tuple[Annotated[str, Meta(max_length=200)], ...], Meta(max_length=50_000)] = ()
