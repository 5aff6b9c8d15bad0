"""A node's background tasks. Unlike in a task group, one that fails is logged and the rest go on."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

import structlog

log = structlog.get_logger()


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._began = time.monotonic()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def every(self, seconds: float, work: Callable[[], Awaitable[object]], or_at: asyncio.Event | None = None) -> None:
        """Does the work now, and again that long after each time, whether or not it failed. `or_at` ends a wait early.

        Waits of whole seconds end on a common beat, so that an idle node wakes seldom and its jobs share their reads.
        """

        async def repeat() -> None:
            while True:
                try:
                    await work()
                except Exception:
                    log.exception("task.failed", task=work.__qualname__)
                elapsed = time.monotonic() - self._began
                await _pause(round(elapsed + seconds) - elapsed if seconds >= 1 else seconds, or_at)

        self.spawn(repeat())

    async def close(self) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("task.failed", exc_info=error)


async def _pause(seconds: float, until: asyncio.Event | None) -> None:
    if until is None:
        await asyncio.sleep(seconds)
        return
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await until.wait()
    until.clear()
