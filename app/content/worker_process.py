"""The far side of `Workers`: the fork server, a guard that it forks for each call, and the job that the guard forks.

The guard only waits. So it can end the job, with whatever that started, even while the job is stuck in native code,
and it clears the job's temporary files even when the server has been killed.
"""

import gc
import os
import pickle
import pkgutil
import resource
import selectors
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from domain.errors import Refusal, TooLarge

TIMED_OUT = 124
_MEMORY_FOLDER = Path("/dev/shm")  # noqa: S108 - only the parent of a private folder


class Returned(NamedTuple):
    result: object


class Refused(NamedTuple):
    """A refusal in parts: pickle would call its constructor with the wrong arguments."""

    kind: type[Refusal]
    message: str
    fields: dict[str, object]

    @classmethod
    def of(cls, refusal: Refusal) -> "Refused":
        return cls(type(refusal), refusal.message, vars(refusal))

    def refusal(self) -> Refusal:
        refusal = self.kind.__new__(self.kind, self.message)
        vars(refusal).update(self.fields)
        return refusal


class Failed(NamedTuple):
    where: str


def out_of_memory() -> TooLarge:
    return TooLarge("file.too_complex", "The file needs more memory than one file may use. Split it into smaller ones.")


def main() -> None:
    orders, seconds, memory_bytes = socket.socket(fileno=int(sys.argv[1])), float(sys.argv[2]), int(sys.argv[3])
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager signals every process; we follow the server
    signal.signal(signal.SIGCHLD, _reap)
    if warm_up := sys.argv[4]:
        with suppress(Exception):  # a library that cannot load fails only the jobs that need it
            pkgutil.resolve_name(warm_up)()
    gc.freeze()  # or a job's collector would copy every page that it shares
    while descriptors := socket.recv_fds(orders, 1, 2)[1]:
        orders.send(b".")
        with socket.socket(fileno=descriptors[0]) as channel, socket.socket(fileno=descriptors[1]) as lifeline:
            _fork(partial(_serve, channel, lifeline, seconds, memory_bytes), without=orders)


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _fork(work: Callable[[], None], without: socket.socket) -> int:
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            without.close()
            work()
        finally:
            os._exit(0)
    return child


def _serve(channel: socket.socket, lifeline: socket.socket, seconds: float, memory_bytes: int) -> None:
    parent = _MEMORY_FOLDER if os.access(_MEMORY_FOLDER, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="lobster-", dir=parent) as scratch:
        job = _fork(partial(_work, channel, scratch, memory_bytes), without=lifeline)
        channel.close()
        status = _guard(job, lifeline, seconds)
    lifeline.send(bytes([status]))


def _guard(job: int, lifeline: socket.socket, seconds: float) -> int:
    """Returns TIMED_OUT, or the number of the signal that ended the job."""
    with suppress(OSError):  # the job does this too, and either may be first
        os.setpgid(job, job)
    with selectors.DefaultSelector() as selector:
        selector.register(lifeline, selectors.EVENT_READ)
        in_time = selector.select(seconds)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(job, signal.SIGKILL)
    _, status = os.waitpid(job, 0)
    return os.WTERMSIG(status) if in_time else TIMED_OUT


def _work(channel: socket.socket, scratch: str, memory_bytes: int) -> None:
    _confine(scratch, memory_bytes)
    with channel.makefile("rb") as request, channel.makefile("wb") as answer:
        pickle.dump(_outcome(request), answer, pickle.HIGHEST_PROTOCOL)


def _confine(scratch: str, memory_bytes: int) -> None:
    os.setpgid(0, 0)
    os.nice(10)
    gc.set_threshold(100_000)  # a parser makes millions of short-lived rows
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    tempfile.tempdir = scratch
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))


def _outcome(request: BinaryIO) -> Returned | Refused | Failed:
    try:
        function, arguments = pickle.load(request)  # noqa: S301 - from the server
        return Returned(pkgutil.resolve_name(function)(*arguments))
    except Refusal as refusal:
        return Refused.of(refusal)
    except MemoryError:
        return Refused.of(out_of_memory())
    except BaseException as error:  # a panic in Rust is no Exception
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return Failed(f"{type(error).__name__} at {frame.filename}:{frame.lineno}")
