"""The command line that builds a sandbox: all that a program can see is named here."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from app.sandbox.limits import Limits
from domain.errors import Unavailable

_NOBODY = "65534"
_PYTHON = os.path.realpath(sys.executable)
_PACKAGES = list(dict.fromkeys(sysconfig.get_path(name) for name in ("purelib", "platlib")))
_SYSTEM = "/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /etc/ld.so.cache /usr/share/zoneinfo"
_FONTS = "/etc/fonts /usr/share/fonts /usr/share/fontconfig /usr/local/share/fonts /var/cache/fontconfig"
SHARED = [*_SYSTEM.split(), *_FONTS.split(), f"{sys.base_prefix}/lib", f"{sys.base_prefix}/lib64", *_PACKAGES, _PYTHON]
"""What the sandbox sees of this machine, read-only."""

_ENVIRONMENT = {
    "HOME": "/tmp",  # noqa: S108 - the sandbox's own
    "PATH": "/code/bin:/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "PYTHONPATH": ":".join(_PACKAGES),
    "PYTHONUNBUFFERED": "1",
    "MATPLOTLIBRC": "/code/matplotlibrc",
    # A pool of threads for each core would use up the limits on a large machine.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}
OWN_FILES = {f"/code/{name}": Path(__file__).with_name(name).read_bytes() for name in ("guest.py", "matplotlibrc")}


def options(files: Mapping[str, int], limits: Limits) -> bytes:
    """For `--args`, which keeps the names of people's files out of the process list. `files` holds descriptors."""
    words = ["--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--new-session"]
    words += ["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev", "--dir", "/workspace"]
    for name, value in _ENVIRONMENT.items():
        words += ["--setenv", name, value]
    sizes = {"/tmp": limits.scratch_bytes, "/dev/shm": limits.scratch_bytes, "/outputs": limits.output_bytes}  # noqa: S108
    for folder, size in sizes.items():
        words += ["--size", str(size), "--tmpfs", folder]
    words += _shared()
    for path, descriptor in files.items():
        words += ["--file", str(descriptor), path]
    words += ["--symlink", _PYTHON, "/code/bin/python", "--symlink", _PYTHON, "/code/bin/python3"]
    words += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/outputs"]
    return b"".join(word.encode() + b"\0" for word in words)


def command(options_descriptor: int, limits: Limits) -> list[str]:
    bubblewrap = _program("bwrap", "bubblewrap")
    rlimits = [f"--as={limits.memory_bytes}", f"--nproc={limits.processes}", f"--nofile={limits.open_files}"]
    rlimits += [f"--fsize={limits.scratch_bytes}", "--core=0"]
    python = [_PYTHON, "-S", "/code/guest.py"]
    sandbox = [bubblewrap, "--args", str(options_descriptor), _program("prlimit", "util-linux"), *rlimits, *python]
    return [*_leaving_root(bubblewrap), *sandbox] if os.geteuid() == 0 else sandbox


def _leaving_root(bubblewrap: str) -> list[str]:
    """Root is exempt from the limit on processes, so the sandbox is built by the user `nobody`.

    Python may be in a folder that only root can enter. An outer sandbox first puts it within that user's reach.
    """
    outer = [bubblewrap, "--unshare-pid", "--die-with-parent", "--dir", "/tmp", *_shared()]  # noqa: S108
    outer += ["--ro-bind", bubblewrap, bubblewrap, "--proc", "/proc", "--dev", "/dev"]
    outer += ["--bind", "/proc", "/whole-proc"]  # without root, /proc can be mounted only where a whole one is visible
    return [*outer, _program("setpriv", "util-linux"), "--reuid", _NOBODY, "--regid", _NOBODY, "--clear-groups"]


def _shared() -> list[str]:
    parents = sorted({str(parent) for path in SHARED for parent in Path(path).parents[:-1]})
    folders = [word for parent in parents for word in ("--dir", parent)]  # left to itself, it makes them private
    return folders + [word for path in SHARED for word in ("--ro-bind-try", path, path)]


def _program(name: str, package: str) -> str:
    if path := shutil.which(name, path="/usr/bin:/bin:/usr/local/bin"):
        return path
    raise Unavailable("sandbox.failed", f"The program {name} is missing. Install {package}, which needs Linux.")
