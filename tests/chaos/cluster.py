"""Three nodes behind nginx, with a PostgreSQL of their own and a blob folder that is small enough to fill."""

import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from app.database.private_postgres import PrivatePostgres
from tests.operations.neighbours import nginx
from tests.support.server import Server
from tests.support.waiting import eventually

NODES = 3
_DISK_BYTES = 64 << 20
_START_PATIENCE_S = 180


@contextmanager
def small_disk(folder):
    """A tmpfs in the mount namespace of a process that ends with ours, so that nothing is left mounted."""
    folder.mkdir()
    hold = f'mount -t tmpfs -o size={_DISK_BYTES} tmpfs "$0" && echo mounted && read -r _'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", hold, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "This system does not let us mount a tmpfs in a user namespace."
        yield Path(f"/proc/{holder.pid}/root{folder}")


class Node(Server):
    def start(self):
        """As a service manager would, this tries again if the node left because the database was away."""
        give_up_at = time.monotonic() + _START_PATIENCE_S
        said, step = len(self.output), super().start
        while time.monotonic() < give_up_at:
            with suppress(AssertionError):
                return step()
            if self.process.poll() is None:  # the machine is busy
                step = partial(eventually, self._answers)
            elif "The database cannot be reached" in self.output[said:]:
                said, step = len(self.output), super().start
            else:
                break
        raise AssertionError(f"A node did not start: {self.output[said:][-500:]}")


class Cluster(ExitStack):
    def __init__(self, folder, variables):
        super().__init__()
        self._folder = folder
        self._variables = variables

    def start(self):
        data, proxy = self._folder / "data", self._folder / "nginx"
        data.mkdir()
        proxy.mkdir()
        self._disk = self.enter_context(small_disk(self._folder / "disk"))
        (self._disk / "blobs").mkdir()
        (data / "blobs").symlink_to(self._disk / "blobs")
        self._postgres = self.enter_context(closing(PrivatePostgres(self._folder)))
        self.database_url = self._postgres.open()
        self.nodes = [
            Node(data, self.database_url, options=["--drain", "1"], variables=self._variables) for _ in range(NODES)
        ]
        for node in self.nodes:
            self.push(node)
        with ThreadPoolExecutor() as pool:
            list(pool.map(Node.start, self.nodes))
        self.url = self.enter_context(nginx(proxy, *self.nodes)).url

    @contextmanager
    def database_crashed(self):
        """SIGQUIT is PostgreSQL's immediate mode: it writes nothing more, and recovers from its WAL."""
        pid_file = self._folder / "postgres" / "cluster" / "postmaster.pid"
        os.kill(int(pid_file.read_text().split()[0]), signal.SIGQUIT)
        eventually(lambda: not pid_file.exists())
        try:
            yield
        finally:
            self._postgres.keep_running()

    @contextmanager
    def disk_full(self):
        ballast = self._disk / "ballast"
        with suppress(OSError):
            ballast.write_bytes(bytes(_DISK_BYTES))
        assert shutil.disk_usage(self._disk).free < 1 << 20
        try:
            yield
        finally:
            ballast.unlink()
