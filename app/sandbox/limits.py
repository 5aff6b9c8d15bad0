"""What one program may use. Its time is the tool's timeout, which administrators set."""

from typing import NamedTuple


class Limits(NamedTuple):
    memory_bytes: int = 2 << 30
    """The address space of each process, and the resident memory of all together."""
    processes: int = 64
    open_files: int = 256
    printed_bytes: int = 1 << 20
    scratch_bytes: int = 256 << 20
    output_bytes: int = 100 << 20
    output_files: int = 50
