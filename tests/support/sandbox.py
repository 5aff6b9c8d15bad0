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
        for process in Path("/proc").iterdir():
            with suppress(OSError):
                if (process / "cmdline").read_bytes().startswith(self._name.encode()):
                    return True
        return False
