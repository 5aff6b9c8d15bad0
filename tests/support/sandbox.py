"""A process that a sandboxed program starts, and that a test can find from outside."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4


class Lingerer:
    def __init__(self):
        self._name = uuid4().hex
        self.start = (
            f"import subprocess; subprocess.Popen([{self._name!r}, '150'], executable='sleep', start_new_session=True)"
        )

    def alive(self):
        for command_line in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                if command_line.read_bytes().startswith(self._name.encode()):
                    return True
        return False
