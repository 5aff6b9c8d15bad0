"""What an administrator decides about a tool."""

from collections.abc import Sequence
from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta
from msgspec.structs import replace

from domain.configuration import Configuration, Name
from domain.events import Code

Approval = Literal["always", "never"]
Timeout = Annotated[int, Meta(ge=1, le=3_600_000)]
DEFAULT_TIMEOUT_MS = 120_000


class ToolPolicy(Configuration, frozen=True):
    """`name` is the tool's. Where a field is null, the default of the tool or of its server holds."""

    kind = Code("tool_policy")

    name: Name
    enabled: bool = True
    approval: Approval | None = None
    timeout_ms: Timeout | None = None
    approver_role: Name | None = None
    """Someone with this role approves, and never the person who asks."""
    read_only: bool = False
    """An outside call of this tool changes nothing, so one that got no answer may be sent again."""
    department_ids: Annotated[tuple[UUID, ...], Meta(max_length=200)] | None = None
    """If given, only the people in and under these departments have the tool."""

    def admits(self, department_ids: Sequence[UUID]) -> bool:
        return self.enabled and (self.department_ids is None or any(id in self.department_ids for id in department_ids))


def in_force(saved: ToolPolicy, defaults: ToolPolicy) -> ToolPolicy:
    """Naming an approver asks for approval, unless the same policy waives it."""
    return replace(
        saved,
        approval=saved.approval or ("always" if saved.approver_role else defaults.approval),
        timeout_ms=saved.timeout_ms or defaults.timeout_ms,
        approver_role=saved.approver_role or defaults.approver_role,
    )
