"""What the usage view costs when it is large. The rows are the worst case: no two calls share one."""

import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from functools import partial
from typing import get_args
from uuid import UUID

import click
import uvloop

from app.environment import Environment
from app.node import open_node
from projections import usage
from projections.tables import Window

_FILL = """insert into usage (day, user_id, department_id, agent_id, model_id, runs, calls, errors, downgrades, tokens,
    input_tokens, output_tokens, cached_tokens, timed_calls, first_token_ms, duration_ms, cost)
select $2::date - n * 30 / $1, lpad(to_hex(n % 5000), 32, '0')::uuid, lpad(to_hex(n % 100), 32, '0')::uuid,
    lpad(to_hex(n % 53), 32, '0')::uuid, lpad(to_hex(n % 7), 32, '0')::uuid,
    1, 1, 0, 0, 1000 + n % 997, 900, 100, 400, 1, 300, 5000, 2500
from generate_series(0, $1 - 1) as n"""


@click.command()
@click.option("--calls", default=100_000, show_default=True, help="By 5,000 people in 100 departments, in 30 days")
def main(calls: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        uvloop.run(_measure(folder, calls))


async def _measure(folder: str, calls: int) -> None:
    last = datetime.now().astimezone().date().replace(month=1, day=30)
    first, everyone = last - timedelta(days=29), usage.Among()
    async with open_node(Environment.read({"LOBSTER_DATA_DIR": folder})) as node:
        pool = await node.views.settled()
        await pool.execute(_FILL, calls, last)
        await pool.execute("analyze")
        for by in get_args(usage.Grouping):
            await _report(f"A page by {by}", partial(usage.grouped, pool, by, everyone, first, last, Window(50)))
        await _report("The total", partial(usage.total, pool, everyone, first, last))
        for whose, among in {
            "a person": usage.Among(UUID(int=1)),
            "a department": usage.Among(department_ids=[UUID(int=1)]),
            "the whole tree": usage.Among(department_ids=[UUID(int=n) for n in range(100)]),
        }.items():
            await _report(f"The budget of {whose}", partial(usage.spent, pool, among, last))


async def _report(name: str, work: Callable[[], Awaitable[object]]) -> None:
    times = []
    for _ in range(9):
        began = time.perf_counter()
        await work()
        times.append(1000 * (time.perf_counter() - began))
    click.echo(f"{name}: least {min(times):.1f} ms, median {statistics.median(times):.1f} ms")


if __name__ == "__main__":
    main()
