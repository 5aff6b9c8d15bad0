"""Times search over the messages of one person, which is the worst case, and the indexing of them.

    uv run python scripts/benchmarks/search.py

The text is made up, half Chinese and half English, with words as unevenly common as in real text.
"""

import asyncio
import random
import statistics
import string
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from uuid import UUID, uuid4

import click

from app.environment import Environment
from app.node import Node, open_node
from domain.thread.events import MessageAdded, ThreadCreated
from projections.tables import Window

OWNER_ID = UUID(int=1)
VOCABULARY = 20_000
SEARCHES = 40
GOAL_MS = 50

chance = random.Random(0)  # noqa: S311 - the same text every time
zipf = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
CHINESE = ["".join(chance.choices(HAN, k=2)) for _ in range(VOCABULARY)]
ENGLISH = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(VOCABULARY)]
QUERIES = {
    "the commonest English words": ENGLISH[:3],
    "the commonest Chinese words": CHINESE[:3],
    "one Chinese character": [word[0] for word in CHINESE[:SEARCHES]],
    "three very common words": [" ".join(ENGLISH[:3]), " ".join(CHINESE[:3])],
    "a phrase of very common words": [CHINESE[0] + CHINESE[1], CHINESE[1] + CHINESE[0]],
    "words in about 1% of messages": [*ENGLISH[120:220:5], *CHINESE[120:220:5]],
    "rare words": [*ENGLISH[-20:], *CHINESE[-20:]],
    "a common and a rare word": [f"{ENGLISH[0]} {word}" for word in ENGLISH[-SEARCHES:]],
    "an absent word": ["zanzibarquokka"],
}


def message() -> MessageAdded:
    words, space = chance.choice([(CHINESE, ""), (ENGLISH, " ")])
    return MessageAdded(uuid4(), space.join(chance.choices(words, cum_weights=zipf, k=chance.randint(5, 75))))


async def write_thread(node: Node, messages: int) -> None:
    events = [ThreadCreated(OWNER_ID, None), *(message() for _ in range(messages))]
    await node.threads.handle(uuid4()).change(lambda change: change.add(*events))


async def time_search(node: Node, text: str) -> float:
    started = time.perf_counter()
    await node.search.threads_of(OWNER_ID, text, Window(50))
    return (time.perf_counter() - started) * 1000


async def measure(folder: Path, messages: int, per_thread: int) -> bool:
    async with open_node(Environment.read({"LOBSTER_DATA_DIR": str(folder)})) as node:
        if not await node.log.pool.fetchval("select exists (select from events)"):
            for _ in range(messages // per_thread):
                await write_thread(node, per_thread)
            started, cpu = time.perf_counter(), time.process_time()
            await node.search_index.catch_up()
            each_ms = (time.process_time() - cpu) * 1000 / messages
            click.echo(
                f"Indexed in {time.perf_counter() - started:.0f} s, with {each_ms:.3f} ms of node CPU a message."
            )
        worst = 0.0
        for name, texts in QUERIES.items():
            times = [await time_search(node, texts[n % len(texts)]) for n in range(SEARCHES)]
            worst = max(worst, p95 := statistics.quantiles(times, n=20)[-1])
            click.echo(f"{name:32} p50 {statistics.median(times):5.1f} ms   p95 {p95:5.1f} ms")
        return worst <= GOAL_MS


@click.command(help=__doc__)
@click.option("--messages", default=200_000, show_default=True)
@click.option("--per-thread", default=50, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the data in this folder, and use it again.")
def main(messages: int, per_thread: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if not asyncio.run(measure(keep or Path(folder), messages, per_thread)):
            raise click.ClickException(f"The goal of {GOAL_MS} ms at p95 is missed.")


if __name__ == "__main__":
    main()
