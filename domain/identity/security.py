"""The settings that belong to those who manage accounts: a kind of configuration with exactly one item."""

from typing import Annotated
from uuid import UUID

from msgspec import Meta

from domain.configuration import Configuration
from domain.events import Code

SECURITY_ID = UUID("00000000-0000-4000-8000-0000000000a1")


class Security(Configuration, frozen=True):
    kind = Code("security")
    name_field = None
    flagged_fields = ("three_administrators", "api_call_retention_days")

    three_administrators: bool = False
    access_token_minutes: Annotated[int, Meta(ge=5, le=120)] = 30
    session_hours: Annotated[int, Meta(ge=1, le=24 * 90)] = 12
    max_api_token_days: Annotated[int, Meta(ge=0, le=3650)] = 365
    api_call_retention_days: Annotated[int, Meta(ge=1, le=3650)] = 190
    public_url: Annotated[str, Meta(max_length=2000, pattern=r"^https?://[\w.:\[\]-]+/?\Z")] | None = None
    """Where browsers reach Lobster, if a proxy hides that. Identity providers send people back there."""
