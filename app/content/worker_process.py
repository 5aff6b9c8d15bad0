"""The far side of `Workers`: a guard, and the job that it forks.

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
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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
    lifeline, seconds, memory_bytes = int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3])
    parent = _MEMORY_FOLDER if os.access(_MEMORY_FOLDER, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="lobster-", dir=parent) as scratch:
        if (job := os.fork()) == 0:
            try:
                _confine(scratch, memory_bytes)
                _answer()
            finally:
                os._exit(0)
        status = _guard(job, lifeline, seconds)
    sys.exit(status)


def _guard(job: int, lifeline: int, seconds: float) -> int:
    """Returns TIMED_OUT, or the number of the signal that ended the job."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager signals every process; we follow the server
    with suppress(OSError):  # the job does this too, and either may be first
        os.setpgid(job, job)
    os.close(0)
    os.close(1)
    with selectors.DefaultSelector() as selector:
        selector.register(lifeline, selectors.EVENT_READ)
        in_time = selector.select(seconds)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(job, signal.SIGKILL)
    _, status = os.waitpid(job, 0)
    return os.WTERMSIG(status) if in_time else TIMED_OUT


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


def _answer() -> None:
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # what a library prints must not get into the answer
        pickle.dump(_outcome(), answers, pickle.HIGHEST_PROTOCOL)


def _outcome() -> Returned | Refused | Failed:
    try:
        function, arguments = pickle.load(sys.stdin.buffer)  # noqa: S301 - from the server
        return Returned(pkgutil.resolve_name(function)(*arguments))
    except Refusal as refusal:
        return Refused.of(refusal)
    except MemoryError:
        return Refused.of(out_of_memory())
    except BaseException as error:  # a panic in Rust is no Exception
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return Failed(f"{type(error).__name__} at {frame.filename}:{frame.lineno}")
