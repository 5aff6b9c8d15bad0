"""What `lobster serve` was asked for. A supervisor passes it to its workers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from app.environment import Environment


class Plan(NamedTuple):
    environment: Environment
    mcp_commands: Mapping[str, Sequence[str]]
    notice_s: float
    drain_s: float
    announced_url: str | None
    """None for a worker that leaves the greeting to another."""
