"""A node's sandbox: whether it can be trusted, and how many programs it runs at once."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path

import structlog

from app.sandbox.command import SHARED
from app.sandbox.limits import Limits
from app.sandbox.process import Outcome, execute
from domain.errors import Refusal, Unavailable

_SELF_TEST_S = 30
_SELF_TEST = """
import os, resource, socket, sys

def require(holds, what):
    if not holds:
        sys.exit(f"In the sandbox, {{what}}.")

require(os.readlink("/proc/self/ns/net") != {network!r}, "the network is the machine's")
require(os.readlink("/proc/self/ns/pid") != {processes!r}, "the machine's processes can be seen")
require(os.getuid() != 0, "the user is root")
require(not any(os.access(path, os.W_OK) for path in ("/", "/workspace", sys.executable)), "files can be changed")
require(resource.getrlimit(resource.RLIMIT_NPROC)[1] == {limits.processes}, "processes are not limited")
with open("/workspace/in") as given, open("/outputs/out", "w") as written:
    written.write(given.read())
"""

log = structlog.get_logger()


class Sandbox:
    def __init__(self, private: Iterable[Path], limits: Limits = Limits()) -> None:  # noqa: B008
        """`private` are the paths that no program may see."""
        self.limits = limits
        self.fault: str | None = None
        """Why the self-test failed. No program runs while there is one."""
        self._private = list(private)
        self._places = asyncio.Semaphore(max(2, (os.cpu_count() or 1) // 2))
        self._tested = False
        self._testing = asyncio.Lock()

    async def check(self, *, again: bool = False) -> None:
        """Runs the self-test, unless that has been done."""
        async with self._testing:
            if again or not self._tested:
                self.fault, self._tested = await self._self_test(), True
                if self.fault:
                    log.warning("sandbox.off", why=self.fault)

    async def run(self, code: str, files: Callable[[], Awaitable[Mapping[str, bytes]]]) -> Outcome:
        """`files` is called once there is a place, so that those who wait hold no memory."""
        await self.check()
        if self.fault:
            raise Unavailable("sandbox.off", "Code cannot be run on this server. An administrator can see why.")
        async with self._places:
            return await execute(code, await files(), self.limits)

    async def _self_test(self) -> str | None:
        try:
            code = await asyncio.to_thread(self._self_test_code)
            async with asyncio.timeout(_SELF_TEST_S):
                outcome = await execute(code, {"/workspace/in": b"echo"}, self.limits)
        except Refusal as refusal:
            return refusal.message
        except TimeoutError:
            return f"The self-test did not finish in {_SELF_TEST_S} s."
        except OSError as error:
            return f"The sandbox did not start: {error}"
        if outcome.outputs != {"out": b"echo"}:
            return outcome.stderr.strip()[-500:] or outcome.failure or "The self-test's file did not come back."
        return None

    def _self_test_code(self) -> str:
        namespaces = Path("/proc/self/ns")
        if not namespaces.exists():
            raise Unavailable("sandbox.failed", "The sandbox needs Linux.")
        for path in self._private:
            for shared in SHARED:
                if path.resolve().is_relative_to(Path(shared).resolve()):
                    raise Unavailable("sandbox.failed", f"Programs could read {path}. Move it out of {shared}.")
        network, processes = (str((namespaces / kind).readlink()) for kind in ("net", "pid"))
        return _SELF_TEST.format(network=network, processes=processes, limits=self.limits)
