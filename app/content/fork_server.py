"""A process that imports the libraries once and forks the workers, since importing takes longer than most jobs.

It never sees a user's data, so no worker inherits any.
"""

import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress

_START = "from app.content.worker_process import main; main()"


class ForkServer:
    """It starts when it is first needed, and again if it has died. It ends with the server."""

    def __init__(self, warm_up: str, seconds: float, memory_bytes: int) -> None:
        # On macOS, system libraries that are loaded before a fork may crash after it.
        self._arguments = [str(seconds), str(memory_bytes), warm_up if sys.platform == "linux" else ""]
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def fork(self, lifeline: socket.socket) -> socket.socket:
        """Returns the channel on which the new worker takes its job and answers."""
        with self._lock:
            if not self._running or self._running[0].poll() is not None:
                self.close()
                self._running = self._start()
            orders, (ours, theirs) = self._running[1], socket.socketpair()
            with theirs, suppress(ConnectionError):  # if it has just died, the channel ends with no answer
                socket.send_fds(orders, [b"."], [theirs.fileno(), lifeline.fileno()])
                orders.recv(1)  # macOS may lose a descriptor that is closed before it has arrived
            return ours

    def close(self) -> None:
        if self._running:
            (process, orders), self._running = self._running, None
            orders.close()
            process.wait()

    def _start(self) -> tuple["subprocess.Popen[bytes]", socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(theirs.fileno()), *self._arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # libraries quote the file in their warnings
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                env={  # none of the server's secrets
                    "PATH": os.environ.get("PATH", os.defpath),
                    "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                    "PYTHONUTF8": "1",
                },
            )
        return process, ours
