"""Measures verifying, rebuilding and replaying a log of generated conversations, in a database of its own."""

import asyncio
import gc
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import click
import httpx
import uvloop

from app.database.private_postgres import PrivatePostgres
from app.environment import Environment
from app.log.change import Change
from app.log.repository import Repository
from app.node import Node, open_node
from domain.events import Code, Event
from domain.models.charges import Charge, Payer, Prices, Tariff
from domain.models.requests import Fresh
from domain.thread import events as e
from domain.thread.state import Thread

LOBSTER = Path(sys.executable).with_name("lobster")
TEXT = "请核对第三季度的预算。 Please check the budget for the third quarter. " * 4
REPLAYED_EVENTS = 1000
THREAD_EVENTS = 50


def conversation(size: int) -> Iterator[Event]:
    """About `size` events, in runs of one question, one call of a tool and one answer."""
    user_id, model_id, now = uuid4(), uuid4(), datetime.now(UTC)
    tariff, charge = (
        Tariff(Payer(user_id), model_id, now.date(), Prices(), 900),
        Charge(Payer(user_id), model_id, now.date(), 1000, 0),
    )

    def turn(run_id: UUID, version: int, **reply: Any) -> Iterator[Event]:
        call_id, sent = uuid4(), (Fresh(TEXT),)
        yield e.ModelCalled(call_id, run_id, model_id, 1, 0, 0, digest="0" * 64, segments=sent, tariff=tariff)
        yield e.ModelAnswered(call_id, version, e.CallStatus.OK, True, e.Usage(900, 100), charge=charge, **reply)

    yield e.ThreadCreated(user_id, model_id, "预算")
    for version in range(1, size - 7, 8):
        run_id, call = uuid4(), e.ToolCall(uuid4(), "read_file", '{"name":"预算.md"}')
        yield e.RunStarted(run_id, e.Trigger.USER_INPUT, 1, user_id, None)
        yield e.MessageAdded(uuid4(), text=TEXT)
        yield from turn(run_id, version + 3, tool_calls=(call,))
        yield e.ToolAnswered(call.id, Code(call.name), e.ToolStatus.OK, TEXT)
        yield from turn(run_id, version + 6, parts=(e.Part("text", TEXT * 2),))
        yield e.RunEnded(run_id, e.ExitReason.NORMAL)


async def write_thread(node: Node, size: int) -> UUID:
    def decide(events: list[Event], change: Change[Thread]) -> None:
        change.add(*events)

    stream = node.threads.handle(uuid4())
    await stream.change(partial(decide, list(conversation(size + 1))))
    return stream.id


async def fill(environment: Environment, size: int) -> int:
    """Fills the log, and measures what needs a node in this process. Returns the number of events."""
    async with open_node(environment) as node:
        long_thread = await write_thread(node, REPLAYED_EVENTS)
        while (events := await node.log.pool.fetchval("select max(notification_id) from events")) < size:
            await asyncio.gather(*(write_thread(node, THREAD_EVENTS) for _ in range(40)))
        await node.log.pool.execute("analyze")

        started = time.process_time()
        await node.checkpoints.advance()
        click.echo(f"checkpoints  {(time.process_time() - started) / events * 1e6:.1f} µs of CPU for each event")
        await node.views.catch_up()

        timings, evolve, cpu_before = [], node.threads.handle(long_thread).evolve, time.process_time()
        for _ in range(21):
            started = time.perf_counter()
            await Repository(node.log, evolve, megabytes=16).fresh(long_thread)
            timings.append(time.perf_counter() - started)
        click.echo(
            f"replay       {statistics.median(timings) * 1000:.1f} ms for {REPLAYED_EVENTS:,} uncached events, "
            f"{(time.process_time() - cpu_before) / len(timings) * 1000:.1f} ms of its own CPU time"
        )
        return int(events)


def _fill(variables: dict[str, str], size: int) -> int:
    gc.freeze()  # as a server does
    gc.set_threshold(20_000)
    return uvloop.run(fill(Environment.read(variables), size))


def measure(command: str, events: int, variables: dict[str, str], health: httpx.Client) -> None:
    """Runs the command, and meanwhile asks the server whether it is well."""
    started, slowest = time.perf_counter(), 0.0
    process = subprocess.Popen([LOBSTER, command], env=variables, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        slowest = max(slowest, health.get("/healthz").raise_for_status().elapsed.total_seconds())
        time.sleep(0.05)
    process.returncode, usage = os.waitstatus_to_exitcode(ended[1]), ended[2]
    if process.returncode:
        raise click.ClickException(f"`lobster {command}` failed.")
    click.echo(
        f"{command:<12} {events / (time.perf_counter() - started):,.0f} events/s, "
        f"{events / (usage.ru_utime + usage.ru_stime):,.0f} for each second of its own CPU time; "
        f"its largest process peaked at {usage.ru_maxrss >> 10} MiB; "
        f"the server's slowest answer took {slowest * 1000:.0f} ms"
    )


def wait_until_ready(server: "subprocess.Popen[bytes]", health: httpx.Client) -> None:
    while server.poll() is None:
        with suppress(httpx.TransportError):
            if health.get("/healthz").is_success:
                return
        time.sleep(0.02)
    raise click.ClickException("The server did not start.")


@click.command(help=__doc__)
@click.option("--events", "size", default=1_000_000, show_default=True, type=click.IntRange(1))
def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as folder, closing(PrivatePostgres(Path(folder))) as postgres:
        own = {"LOBSTER_DATA_DIR": folder, "LOBSTER_DATABASE_URL": postgres.open(), "LOBSTER_MASTER_KEY_FILE": ""}
        variables = os.environ | own
        with ProcessPoolExecutor(1) as filler:  # or its memory would count towards the peak of every command
            events = filler.submit(_fill, variables, size).result()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as health:
            started, quiet = time.perf_counter(), subprocess.DEVNULL
            command = [str(LOBSTER), "serve", "--port", str(port)]
            with subprocess.Popen(command, env=variables, stdout=quiet, stderr=quiet) as server:
                try:
                    wait_until_ready(server, health)
                    click.echo(f"ready        {time.perf_counter() - started:.2f} s on {events:,} events")
                    measure("verify", events, variables, health)
                    measure("rebuild", events, variables, health)
                finally:
                    server.terminate()


if __name__ == "__main__":
    main()
