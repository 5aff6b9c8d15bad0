"""Times a program that does nothing, from the call to its outcome."""

import statistics
import sys
import time

import uvloop

from app.sandbox.limits import Limits
from app.sandbox.process import execute

RUNS = 40


async def measure(megabytes: int) -> None:
    files, times = {"/workspace/input": bytes(megabytes << 20)}, []
    for _ in range(RUNS):
        start = time.perf_counter()
        assert (await execute("pass", files, Limits())).failure is None
        times.append(1000 * (time.perf_counter() - start))
    p50, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    sys.stdout.write(f"{megabytes} MB of files: best {min(times):.0f} ms, p50 {p50:.0f} ms, p95 {p95:.0f} ms\n")


if __name__ == "__main__":
    for megabytes in (0, 32):
        uvloop.run(measure(megabytes))
