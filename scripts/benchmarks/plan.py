"""What the command line asked for."""

from pathlib import Path
from typing import NamedTuple


class Plan(NamedTuple):
    scale: float
    folder: Path
    """For what several benchmarks share."""
    tokenizer: str | None = None
    embedding_url: str | None = None
    embedding_model: str = ""

    def sized(self, full: int) -> int:
        return max(1, round(full * self.scale))
