"""Runs heavy work on users' files away from the server, in a process of its own for each call."""

import asyncio
import pickle
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from app.content.fork_server import ForkServer
from app.content.worker_process import TIMED_OUT, Failed, Refused, Returned, out_of_memory
from domain.errors import TooLarge


class WorkerFailed(Exception):
    """The function raised, or its process crashed. The message says where, and holds nothing of the data."""


class Workers:
    def __init__(
        self, warm_up: str = "", *, at_once: int = 2, seconds: float = 120, memory_bytes: int = 3 << 30
    ) -> None:
        """`warm_up` is a "module:function" that is called once. Each call starts with what that has loaded."""
        self._seconds = seconds
        self._fork_server = ForkServer(warm_up, seconds, memory_bytes)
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
        await asyncio.to_thread(self._fork_server.close)

    def _tend(self, function: str, arguments: tuple[object, ...], lifeline: "_Lifeline") -> object:
        outcome = None
        try:
            with lifeline.attach() as end:
                channel = self._fork_server.fork(end)
            with channel, suppress(ConnectionError, EOFError, pickle.UnpicklingError):  # the process died
                with channel.makefile("wb") as request:
                    pickle.dump((function, arguments), request, pickle.HIGHEST_PROTOCOL)
                with channel.makefile("rb") as answer:
                    outcome = pickle.load(answer)  # noqa: S301 - from our own process
        finally:
            status = lifeline.end()
        match outcome:
            case Returned(result):
                return result
            case Refused():
                raise outcome.refusal()
            case Failed(where):
                raise WorkerFailed(where)
        if status == TIMED_OUT:
            raise TooLarge("file.too_slow", f"The file took more than {self._seconds:g} s. Split it into smaller ones.")
        if status == signal.SIGABRT:  # how native code answers a refused allocation
            raise out_of_memory()
        raise WorkerFailed(f"The process of {function} ended with status {status}.")


class _Lifeline:
    """The process ends when this is cut, as it also is when the server is killed. Its status then comes back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_cut = False
        self._our_end: socket.socket | None = None

    def attach(self) -> socket.socket:
        """Opens the sockets only once the call leaves the queue, so that a long queue holds no descriptors."""
        with self._lock:
            if self._is_cut:
                raise WorkerFailed("The call was cancelled.")
            their_end, self._our_end = socket.socketpair()
            return their_end

    def cut(self) -> None:
        with self._lock:
            if self._our_end and not self._is_cut:
                with suppress(OSError):  # macOS refuses if the other end is closed
                    self._our_end.shutdown(socket.SHUT_WR)
            self._is_cut = True

    def end(self) -> int | None:
        """Cuts it, and waits until the process and its files are gone."""
        self.cut()
        if not self._our_end:
            return None
        with self._our_end:
            return next(iter(self._our_end.recv(1)), None)
