"""What an administrator decides about a tool."""

from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta

from domain.configuration import Configuration, Name
from domain.events import Code


class ToolPolicy(Configuration, frozen=True):
    """`name` is the tool's. With no `approval`, the tool's own default holds."""

    kind = Code("tool_policy")
    area = "tool"

    name: Name
    enabled: bool = True
    approval: Literal["always", "never"] | None = None
    timeout_ms: Annotated[int, Meta(ge=1, le=3_600_000)] = 120_000
    department_ids: Annotated[tuple[UUID, ...], Meta(max_length=200)] | None = None
    """If given, only the people in and under these departments have the tool."""
