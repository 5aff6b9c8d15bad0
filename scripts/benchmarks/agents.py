"""What thousands of agents cost, in CPU time: at the start, in a search, and before each run."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from uuid import UUID, uuid4

import click
from msgspec import to_builtins

from app.configuration.catalogue import Catalogue
from app.configuration.editor import Edit
from app.environment import Environment
from app.node import KINDS, Node, open_node
from app.runtime.setup import Setups
from domain.agents.agent import Agent
from domain.agents.index import AgentIndex
from domain.configuration import Item
from domain.identity.users import User
from domain.thread.state import Thread

AGENTS = 5000
BATCH = 100


def report(what: str, work: Callable[[], object], times: int) -> None:
    began = time.process_time()
    for _ in range(times):
        work()
    click.echo(f"{what}: {(time.process_time() - began) / times * 1000:.3f} ms")


async def fill(node: Node) -> None:
    def edit(number: int, owner_id: UUID) -> Edit:
        about = "帮你审查合同并列出风险。Reviews contracts and lists their risks. " * 2
        agent = Agent(f"助手 {number}", "规则。" * 300, about, tags=("法务",), visibility="everyone", owner_id=owner_id)
        return Edit(Agent, uuid4(), to_builtins(agent), may_create=True)

    for first in range(0, AGENTS, BATCH):
        await node.catalogue.save([edit(number, uuid4()) for number in range(first, first + BATCH)], None)


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with open_node(Environment.read({"LOBSTER_DATA_DIR": folder})) as node:
            await fill(node)
            began = time.process_time()
            await Catalogue(node.log, KINDS).refresh()
            click.echo(f"load {AGENTS} agents: {(time.process_time() - began) * 1000:.0f} ms")

            agents, user = node.catalogue.all(Agent), Item(uuid4(), 1, User("someone"))
            viewer, index = node.agents.viewer(user), node.agents.index()
            report("index after a change", lambda: AgentIndex(agents.values()), 5)
            report("search", lambda: [one for one in index.search("合同 risk") if viewer.uses(one.value)], 20)
            setups = Setups(node.catalogue, node.agents, node.tools, node.skills, ())
            thread = Thread(uuid4(), user.id, agent_id=next(iter(agents)))
            report("set up a run", lambda: setups.new(user, thread), 10_000)


if __name__ == "__main__":
    asyncio.run(main())
