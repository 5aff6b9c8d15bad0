"""One program's life in a sandbox. Its files travel through memory, and never touch a disk."""

import asyncio
import os
import resource
import socket
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import NamedTuple, TypeVar

from app.sandbox.command import OWN_FILES, command, options
from app.sandbox.guest import PROGRAM
from app.sandbox.limits import Limits
from app.sandbox.outputs import harvest
from domain.errors import Unavailable

T = TypeVar("T")

_MEASURE_EVERY_S = 0.1


class Outcome(NamedTuple):
    failure: str | None
    """Why the program did not end well."""
    stdout: str
    stderr: str
    outputs: dict[str, bytes]
    """Empty after a failure."""


async def execute(code: str, files: Mapping[str, bytes], limits: Limits) -> Outcome:
    """`files` are by their paths in the sandbox. Cancelling this kills all that the program started."""
    with ExitStack() as held:
        ours, theirs = map(held.enter_context, socket.socketpair())
        ours.setblocking(False)
        with theirs:
            process = await _start({**files, **OWN_FILES, PROGRAM: code.encode()}, theirs, limits)
        watch = _Watch(process, limits)
        held.callback(watch.kill)
        async with asyncio.TaskGroup() as group:
            stdout, stderr = (group.create_task(watch.printed(pipe)) for pipe in (process.stdout, process.stderr))
            if folders := await _folders_from(ours, held):
                measuring = group.create_task(watch.memory(folders[1]))
                await process.wait()
                measuring.cancel()
        status = await process.wait()
        if not folders:
            raise Unavailable("sandbox.failed", f"The sandbox did not start: {stderr.result().strip()[-500:]}")
        failure = watch.overrun or (f"It ended with exit status {status}." if status else None)
        outputs = {} if failure else await _in_thread(lambda: harvest(folders[0], limits))
        return Outcome(failure, stdout.result(), stderr.result(), outputs)


async def _start(files: Mapping[str, bytes], channel: socket.socket, limits: Limits) -> Process:
    with ExitStack() as held:
        inputs = await _in_thread(lambda: {path: _in_memory(data, held) for path, data in files.items()})
        arguments = _in_memory(options(inputs, limits), held)
        return await asyncio.create_subprocess_exec(
            *command(arguments, limits),
            stdin=channel.fileno(),
            stdout=PIPE,
            stderr=PIPE,
            pass_fds=[arguments, *inputs.values()],
            env={},
            cwd="/",
        )


def _in_memory(data: bytes, held: ExitStack) -> int:
    descriptor = os.memfd_create("input")
    held.callback(os.close, descriptor)
    os.pwrite(descriptor, data, 0)
    return descriptor


async def _folders_from(channel: socket.socket, held: ExitStack) -> list[int]:
    """The sandbox's /outputs and /proc, or nothing if it ended before it could send them."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(channel.fileno(), readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(channel.fileno())
    _, folders, _, _ = socket.recv_fds(channel, 1, 2)
    for folder in folders:
        os.set_inheritable(folder, False)
        held.callback(os.close, folder)
    return folders


async def _in_thread(work: Callable[[], T]) -> T:
    """Outlasts a cancellation, so that no descriptor is closed while the thread uses it."""
    working = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(working)
    finally:
        while not working.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([working])


class _Watch:
    """Enforces the limits that the kernel does not."""

    def __init__(self, process: Process, limits: Limits) -> None:
        self.overrun: str | None = None
        self._process = process
        self._limits = limits

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()

    async def printed(self, pipe: asyncio.StreamReader | None) -> str:
        assert pipe
        text, limit = bytearray(), self._limits.printed_bytes
        while part := await pipe.read(1 << 16):
            if len(text) + len(part) > limit:
                self._stop(f"It was stopped because it printed more than {limit >> 10} KB.")
            text += part[: limit - len(text)]
        return text.decode(errors="replace")

    async def memory(self, proc: int) -> None:
        limit = self._limits.memory_bytes
        while True:
            await asyncio.sleep(_MEASURE_EVERY_S)
            if await _in_thread(lambda: _resident_bytes(proc)) > limit:
                self._stop(f"It was stopped because it used more than {limit >> 20} MB of memory.")

    def _stop(self, why: str) -> None:
        self.overrun = self.overrun or why
        self.kill()


def _resident_bytes(proc: int) -> int:
    pages = 0
    for pid in filter(str.isdecimal, os.listdir(proc)):
        with suppress(OSError), os.fdopen(os.open(f"{pid}/statm", os.O_RDONLY, dir_fd=proc), "rb") as sizes:
            pages += int(sizes.read().split()[1])
    return pages * resource.getpagesize()
