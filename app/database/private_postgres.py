"""The private PostgreSQL in the data folder, for when no database URL is given.

It listens only on a socket in a folder that no other user can enter, and admits only our own user. Every
Lobster process on the folder shares it: the first to come starts it, and the last to leave stops it.
"""

import contextlib
import fcntl
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlencode

from app.errors import SetupError

OLDEST_VERSION = 15
_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql@*/bin",
    "usr/local/opt/postgresql@*/bin",
)
_START_PATIENCE_S = 15


class PrivatePostgres:
    """Its methods block, so call them on a thread."""

    def __init__(self, data_dir: Path) -> None:
        self._home = data_dir / "postgres"
        self._cluster = self._home / "cluster"
        self._owner = _unprivileged_user() if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self._presence: IO[bytes] | None = None
        self._sockets = Path()
        self._bin = Path()

    def open(self) -> str:
        """Returns the database's URL."""
        self._home.mkdir(mode=0o700, exist_ok=True)
        if self._home.stat().st_uid != os.geteuid():
            raise SetupError(f"The data in {self._home} is another user's. Run this command as {self._home.owner()}.")
        with self._alone():
            self._presence = (self._home / "presence.lock").open("ab")
            fcntl.flock(self._presence, fcntl.LOCK_SH)
            version_file = self._cluster / "PG_VERSION"
            self._bin = _binaries(int(version_file.read_text()) if version_file.exists() else None)
            self._sockets = self._socket_folder()
            if not self._cluster.exists():
                self._create()
        self.keep_running()
        return "postgresql:///postgres?" + urlencode({"host": self._sockets, "port": 5432, "user": "lobster"})

    def keep_running(self) -> None:
        with self._alone():
            if self._presence is None or self._answers():
                return
            self._make_socket_folder(self._sockets)
            deadline = time.monotonic() + _START_PATIENCE_S
            # After a kill, the old server's helpers hold its memory for a moment, and the start is refused.
            while not self._start():
                if time.monotonic() > deadline:
                    said = (self._cluster / "server.log").read_text(errors="replace")[-1500:]
                    raise SetupError(f"The private PostgreSQL did not start. Its log ends:\n{said}")
                time.sleep(0.3)

    def close(self) -> None:
        if self._presence is None:
            return
        with self._alone(), self._presence as presence, contextlib.suppress(BlockingIOError):
            self._presence = None
            fcntl.flock(presence, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if self._sockets.is_absolute() and self._answers():
                with self._reachable(self._cluster) as cluster:
                    if self._run("pg_ctl", "stop", "-D", cluster, "-m", "fast").returncode == 0:
                        shutil.rmtree(self._sockets, ignore_errors=True)

    def _answers(self) -> bool:
        return self._run("pg_isready", "-h", self._sockets, "-p", "5432").returncode < 2

    def _create(self) -> None:
        """Builds the cluster beside its place, so that an interrupted attempt leaves no half of one."""
        partial = self._home / "partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(mode=0o700)
        os.chown(partial, self._owner.pw_uid, -1)
        with self._reachable(partial) as folder:
            made = self._run("initdb", "-D", folder, "-U", "lobster", "-A", "reject", "-E", "UTF8", "--locale=C", "-k")
        if made.returncode:
            raise SetupError(f"The private PostgreSQL could not be created:\n{made.stderr}")
        partial.rename(self._cluster)

    def _start(self) -> bool:
        (self._cluster / "pg_hba.conf").write_text("local all lobster peer map=owner\n")
        (self._cluster / "pg_ident.conf").write_text(f'owner "{pwd.getpwuid(os.geteuid()).pw_name}" lobster\n')
        options = f"-p 5432 -k {self._sockets} -c listen_addresses= -c log_checkpoints=off"
        with self._reachable(self._cluster) as cluster:
            log = cluster / "server.log"
            return self._run("pg_ctl", "start", "-D", cluster, "-l", log, "-t", "600", "-o", options).returncode == 0

    def _socket_folder(self) -> Path:
        """A socket's path must be short, so it cannot be in the data folder, which only records it."""
        record = self._home / "socket-folder"
        with contextlib.suppress(FileNotFoundError, SetupError):
            identity, _, folder = record.read_text().partition(" ")
            if identity == self._identity():
                return self._make_socket_folder(Path(folder))
            (self._cluster / "postmaster.pid").unlink()  # it names the original's server
        made = Path(tempfile.mkdtemp(prefix="lobster-", dir="/tmp"))
        os.chown(made, self._owner.pw_uid, -1)
        record.write_text(f"{self._identity()} {made}")
        return made

    def _identity(self) -> str:
        """Differs in a copy of the data folder, which must not talk to the original's server."""
        status = self._home.stat()
        return sha256(f"{status.st_dev} {status.st_ino}".encode()).hexdigest()[:16]

    def _make_socket_folder(self, folder: Path) -> Path:
        with contextlib.suppress(FileExistsError):
            folder.mkdir(mode=0o700)
            os.chown(folder, self._owner.pw_uid, -1)
        status = folder.lstat()
        if status.st_uid != self._owner.pw_uid or status.st_mode != 0o40700:
            raise SetupError(f"The socket folder {folder} is not private. Start Lobster again.")
        return folder

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        with (self._home / "start.lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    @contextlib.contextmanager
    def _reachable(self, folder: Path) -> Iterator[Path]:
        """Under root, PostgreSQL runs as a user who cannot enter the folders above. It gets this one open."""
        if os.geteuid() != 0 or sys.platform != "linux":
            yield folder
            return
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield Path(f"/proc/self/fd/{descriptor}")
        finally:
            os.close(descriptor)

    def _run(self, program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        handed = [int(a.name) for a in arguments if isinstance(a, Path) and a.parent == Path("/proc/self/fd")]
        identity: dict[str, Any] = {}
        if os.geteuid() == 0:
            identity = {"user": self._owner.pw_uid, "group": self._owner.pw_gid, "extra_groups": []}
        try:
            return subprocess.run(
                [self._bin / program, *arguments],
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                pass_fds=handed,
                start_new_session=True,
                check=False,
                **identity,
            )
        except PermissionError:
            raise SetupError(
                f"The user {self._owner.pw_name} cannot run {self._bin / program}. "
                "Install PostgreSQL where every user can read it."
            ) from None


def _unprivileged_user() -> pwd.struct_passwd:
    for name in ("postgres", "nobody"):
        with contextlib.suppress(KeyError):
            return pwd.getpwnam(name)
    raise SetupError("PostgreSQL will not run as root, and there is no user `postgres` or `nobody` to run it.")


def _binaries(version: int | None) -> Path:
    """The folder of the version that the cluster has, or of the newest one for a new cluster."""
    folders = [folder for place in _PLACES for folder in Path("/").glob(place)]
    if on_path := shutil.which("initdb"):
        folders.append(Path(on_path).resolve().parent)
    installed = {}
    for folder in folders:
        if (folder / "initdb").exists():
            said = subprocess.run([folder / "initdb", "--version"], capture_output=True, text=True, check=False)
            if number := re.search(r"\) (\d+)", said.stdout):
                installed[int(number[1])] = folder
    if version is None and max(installed, default=0) >= OLDEST_VERSION:
        return installed[max(installed)]
    if version in installed:
        return installed[version]
    wanted = f"PostgreSQL {version}, which made its data" if version else f"PostgreSQL {OLDEST_VERSION} or newer"
    raise SetupError(f"Lobster needs {wanted}. Install it, or set LOBSTER_DATABASE_URL.")
