"""Runs heavy work on users' files away from the server, in a fresh process for each call."""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, BinaryIO

from app.content.worker_process import TIMED_OUT, Failed, Refused, Returned, out_of_memory
from domain.errors import TooLarge

_START = "from app.content.worker_process import main; main()"


class WorkerFailed(Exception):
    """The function raised, or its process crashed. The message says where, and holds nothing of the data."""


class Workers:
    def __init__(self, *, at_once: int = 2, seconds: float = 120, memory_bytes: int = 3 << 30) -> None:
        self._seconds = seconds
        self._memory_bytes = memory_bytes
        # A thread tends each process, so the pool is also the queue, and no data passes through the event loop.
        self._threads = ThreadPoolExecutor(at_once, thread_name_prefix="worker")
        self._calls: set[asyncio.Future[object]] = set()

    async def run(self, function: str, *arguments: object) -> Any:
        """Calls "module:function" with arguments that can be pickled. A refusal raised there is raised here."""
        lifeline = _Lifeline()
        call = asyncio.wrap_future(self._threads.submit(self._tend, function, arguments, lifeline))
        self._calls.add(call)
        try:
            return await call
        finally:
            self._calls.discard(call)
            lifeline.cut()
            del call  # its error's traceback holds this frame, and that cycle would keep the arguments in memory

    async def close(self) -> None:
        """Cancels the calls in progress, and waits until their processes are gone."""
        for call in self._calls:
            call.cancel()
        await asyncio.to_thread(self._threads.shutdown)

    def _tend(self, function: str, arguments: tuple[object, ...], lifeline: "_Lifeline") -> object:
        outcome = None
        with self._start(lifeline) as process:
            assert process.stdin and process.stdout
            try:
                with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):  # the process died
                    with process.stdin:
                        pickle.dump((function, arguments), process.stdin, pickle.HIGHEST_PROTOCOL)
                    outcome = pickle.load(process.stdout)  # noqa: S301 - from our own process
            finally:
                lifeline.cut()
        match outcome:
            case Returned(result):
                return result
            case Refused():
                raise outcome.refusal()
            case Failed(where):
                raise WorkerFailed(where)
        if process.returncode == TIMED_OUT:
            raise TooLarge("file.too_slow", f"The file took more than {self._seconds:g} s. Split it into smaller ones.")
        if process.returncode == signal.SIGABRT:  # how native code answers a refused allocation
            raise out_of_memory()
        raise WorkerFailed(f"The process of {function} ended with status {process.returncode}.")

    def _start(self, lifeline: "_Lifeline") -> "subprocess.Popen[bytes]":
        with lifeline.attach() as end:
            limits = (end.fileno(), self._seconds, self._memory_bytes)
            return subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *map(str, limits)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # libraries quote the file in their warnings
                pass_fds=[end.fileno()],
                start_new_session=True,
                env={  # none of the server's secrets
                    "PATH": os.environ.get("PATH", os.defpath),
                    "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                    "PYTHONUTF8": "1",
                },
            )


class _Lifeline:
    """A pipe that carries nothing. The process ends when it closes, as it also does when the server is killed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_cut = False
        self._our_end: int | None = None

    def attach(self) -> BinaryIO:
        """Opens the pipe only once the call leaves the queue, so that a long queue holds no descriptors."""
        with self._lock:
            if self._is_cut:
                raise WorkerFailed("The call was cancelled.")
            their_end, self._our_end = os.pipe()
            return os.fdopen(their_end, "rb")

    def cut(self) -> None:
        with self._lock:
            if self._our_end is not None:
                os.close(self._our_end)
            self._is_cut, self._our_end = True, None
