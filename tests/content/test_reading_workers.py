import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from app.content.worker import WorkerFailed, Workers
from domain.errors import RateLimited, TooLarge

HANG = "tests.content.worker_jobs:hang"


@pytest.fixture
async def workers():
    workers = Workers(at_once=1, memory_bytes=200 << 20)
    yield workers
    await workers.close()


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report"


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


def nothing_is_left(report):
    job = json.loads(report.read_text())
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(map(str, job["pids"]))], capture_output=True).stdout
    return all(state.startswith(b"Z") for state in states.split()) and not Path(job["folder"]).exists()


async def fork_server_of(workers):
    return psutil.Process(await workers.run("tests.content.worker_jobs:fork_server"))


async def test_a_job_runs_at_low_priority_without_the_servers_secrets(workers, monkeypatch):
    monkeypatch.setenv("LOBSTER_DATABASE_URL", "secret")
    assert await workers.run("os:getenv", "LOBSTER_DATABASE_URL") is None
    assert await workers.run("os:nice", 0) == min(os.nice(0) + 10, 19)
    assert await workers.run("os:write", 1, b"noise") == 5
    assert await workers.run("builtins:bytes.upper", b"a" * 5_000_000) == b"A" * 5_000_000


async def test_a_refusal_crosses_whole_and_a_fault_without_its_data(workers):
    with pytest.raises(RateLimited, match="Not now") as refused:
        await workers.run("tests.content.worker_jobs:refuse")
    assert (refused.value.code, refused.value.retry_after_s) == ("job.refused", 3)
    with pytest.raises(WorkerFailed, match="ValueError") as failed:
        await workers.run("builtins:int", "private")
    assert "private" not in str(failed.value)
    with pytest.raises(WorkerFailed):
        await workers.run("os:_exit", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
async def test_memory_is_limited(workers):
    with pytest.raises(TooLarge, match="memory"):
        await workers.run("builtins:bytearray", 300 << 20)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux warms up")
async def test_each_job_starts_with_the_libraries_and_nothing_of_an_earlier_job():
    workers = Workers("app.content.warm_up:load_libraries")
    await workers.run("sys:modules.__setitem__", "left_behind", None)
    modules = await workers.run("tests.content.worker_jobs:modules")
    assert {"docx", "xlsxwriter", "pypdfium2"} <= modules and "left_behind" not in modules
    assert (await fork_server_of(workers)).num_threads() == 1
    await workers.close()


async def test_the_fork_server_is_replaced_if_it_dies_and_ends_at_closing(workers):
    (first := await fork_server_of(workers)).send_signal(signal.SIGKILL)
    await until(lambda: first.status() == psutil.STATUS_ZOMBIE)
    second = await fork_server_of(workers)
    await until(lambda: not second.children())
    await workers.close()
    assert second != first and not second.is_running()


async def test_time_is_limited():
    workers = Workers(seconds=0.2)
    with pytest.raises(TooLarge, match=r"more than 0\.2 s"):
        await workers.run("time:sleep", 60)
    await workers.close()


async def test_cancelling_ends_the_job_and_lets_the_next_one_in(workers, report):
    first = asyncio.create_task(workers.run(HANG, report))
    second = asyncio.create_task(workers.run("os.path:exists", report))
    await until(report.exists)
    assert not second.done() and not nothing_is_left(report)
    first.cancel()
    assert await second
    await until(lambda: nothing_is_left(report))


async def test_closing_ends_the_job(workers, report):
    job = asyncio.create_task(workers.run(HANG, report))
    await until(report.exists)
    await workers.close()
    with pytest.raises(asyncio.CancelledError):
        await job
    await until(lambda: nothing_is_left(report))


async def test_a_killed_server_leaves_no_process_and_no_file(report):
    script = f"import asyncio, app.content.worker as w; asyncio.run(w.Workers().run({HANG!r}, {str(report)!r}))"
    with subprocess.Popen([sys.executable, "-c", script]) as server:
        try:
            await until(report.exists)
        finally:
            server.kill()
    await until(lambda: nothing_is_left(report))
