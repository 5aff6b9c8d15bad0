"""Two months of a large organisation: 100,000 threads and over a million events. It is built once, and shared."""

import asyncio
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import uvloop
from msgspec import Struct, json

from app.configuration.editor import Edit
from app.database.private_postgres import PrivatePostgres
from app.environment import Environment
from app.identity import passwords
from app.log.change import Change
from app.log.repository import Repository
from app.node import Node, open_node
from app.views.rebuild import rebuild_all
from domain.agents.agent import Agent
from domain.audit import ActionAudited
from domain.configuration import Configuration
from domain.events import Code
from domain.identity.departments import Department
from domain.identity.users import User
from domain.models.charges import Payer
from domain.models.profiles import Model
from scripts.benchmarks.conversations import Conversation
from scripts.benchmarks.plan import Plan
from scripts.benchmarks.site import Site, open_site
from scripts.benchmarks.text import dice, paragraphs, prose, tokens
from tests.support.model import use
from tests.support.server import PASSWORD
from tests.support.skills import manifest

ACCOUNTS, ACTIVE_ACCOUNTS, AGENTS, THREADS, LONG_TURNS = 50_000, 5000, 5000, 100_000, 1000
BUSIEST = "u0"
"""Owns a tenth of the threads, with 20 messages in each, and the long thread."""
_DEPARTMENTS, _MODELS, _USED_AGENTS = 100, 7, 50
_PERIOD = timedelta(days=60)
_BATCH = 100


class Landmarks(Struct):
    """Ids to ask for."""

    ended_at: datetime
    user_id: UUID
    """Someone who uses Lobster as much as most."""
    department_id: UUID
    agent_id: UUID
    model_id: UUID
    long_thread_id: str = ""


@contextmanager
def open_organisation(plan: Plan) -> Iterator[tuple[Site, Landmarks]]:
    """The site's user is the busiest one."""
    folder = plan.folder / f"organisation-{plan.scale:g}"
    record = folder / "landmarks.json"
    if not record.exists():
        shutil.rmtree(folder, ignore_errors=True)
        record.write_bytes(json.encode(_build(folder, plan)))
    with _without_server(folder) as environment:
        uvloop.run(_renew_views(environment))
    with open_site(folder) as site:
        site.user = site.server.sign_in(BUSIEST)
        yield site, json.decode(record.read_bytes(), type=Landmarks)


@contextmanager
def _without_server(folder: Path) -> Iterator[Environment]:
    with closing(PrivatePostgres(folder)) as postgres:
        yield Environment.read({"LOBSTER_DATA_DIR": str(folder / "data"), "LOBSTER_DATABASE_URL": postgres.open()})


async def _renew_views(environment: Environment) -> None:
    """A kept database may have older layouts, and a server would be measured while it replaces them."""
    async with open_node(environment) as node:
        position, _ = await node.search_index.progress()
        if position == 0:
            await node.search_index.rebuild()


def _build(folder: Path, plan: Plan) -> Landmarks:
    with open_site(folder) as site:  # the first start makes the admin
        model_url = site.model.url
    with _without_server(folder) as environment:  # a rebuild is faster than following the log
        landmarks = uvloop.run(_write_history(environment, model_url, plan))
    with open_site(folder) as site:
        site.user = site.server.sign_in(BUSIEST)
        landmarks.long_thread_id = _hold_long_conversation(site, plan.sized(LONG_TURNS))
        _furnish(site, landmarks)
        site.sql("vacuum analyze")  # as autovacuum would have, in two months
    return landmarks


async def _write_history(environment: Environment, model_url: str, plan: Plan) -> Landmarks:
    async with open_node(environment) as node:
        [root] = await _save(node, Department, [{"name": "总部"}])
        departments = await _save(
            node, Department, ({"name": f"部门 {n}", "parent_id": root} for n in range(_DEPARTMENTS))
        )
        profile = {"protocol": "openai", "base_url": model_url, "model": "scripted", "enabled": False}
        models = await _save(node, Model, ({"name": f"m{n}", **profile} for n in range(_MODELS)))
        hashed = await passwords.hashed(PASSWORD)
        accounts = (
            {"username": f"u{n}", "password": hashed, "department_id": departments[n % _DEPARTMENTS]}
            for n in range(plan.sized(ACCOUNTS))
        )
        users = await _save(node, User, accounts)
        agents = await _save(node, Agent, (_agent(n, dice.choice(users)) for n in range(plan.sized(AGENTS))))

        def conversation(number: int) -> Conversation:
            busiest = number % 10 == 0
            person = 0 if busiest else dice.randrange(plan.sized(ACTIVE_ACCOUNTS))
            agent = dice.choice([None, dice.choice(agents[:_USED_AGENTS])])
            payer = Payer(users[person], departments[person % _DEPARTMENTS], agent)
            at = now - _PERIOD * (1 - number / count)
            return Conversation(payer, dice.choice(models), at).as_it_comes(imported=18 if busiest else 0)

        now, count = datetime.now(UTC), plan.sized(THREADS)
        conversations = map(conversation, range(count))
        audit = Repository[bool](node.log, lambda _, __: True, megabytes=1).handle(uuid4())
        while batch := list(islice(conversations, _BATCH)):
            await asyncio.gather(
                audit.change(lambda change: _sign_in(change, batch[::3])), *(one.store(node) for one in batch)
            )
        await asyncio.gather(rebuild_all(node.storage.url, environment.master_key_file), node.checkpoints.advance())
        return Landmarks(now, users[plan.sized(ACTIVE_ACCOUNTS) - 1], root, agents[0], models[0])


async def _save(node: Node, kind: type[Configuration], items: Iterable[dict[str, Any]]) -> list[UUID]:
    edits = [Edit(kind, uuid4(), json.decode(json.encode(fields)), may_create=True) for fields in items]
    for first in range(0, len(edits), _BATCH):
        await node.catalogue.save(edits[first : first + _BATCH], None)
    return [edit.item_id for edit in edits]


def _agent(number: int, owner_id: UUID) -> dict[str, Any]:
    texts = {"name": f"助手 {number}", "system_prompt": prose(300, chinese=True), "description": prose(20)}
    return texts | {"tags": [f"标签 {number % 30}"], "visibility": "everyone", "owner_id": owner_id}


def _sign_in(change: Change[bool], conversations: list[Conversation]) -> None:
    for one in conversations:
        change.at, change.actor_id = one.at, one.payer.user_id
        change.add(ActionAudited(Code("auth.signed_in"), one.payer.user_id))


def _hold_long_conversation(site: Site, turns: int) -> str:
    """With real runs, so that its requests can be reproduced."""
    thread: str = site.user.create("/threads")
    site.user.upload(thread, "notes.md", paragraphs(100).encode())
    for number in range(turns):
        calls = [] if number % 20 else [use("write_file", name=f"{number}.md", content=paragraphs(3))]
        site.turn(thread, prose(12), tokens(50, chinese=number % 2 == 0), calls)
    return thread


def _furnish(site: Site, landmarks: Landmarks) -> None:
    """Some items for the lists that the history leaves empty."""
    user, admin = site.user, site.admin
    threads = [thread["id"] for thread in user.ok("GET", "/threads", params={"limit": 25})["items"]]
    user.create("/agents", name="Mine", system_prompt=prose(300))
    user.ok("POST", "/skills", files={"files": ("SKILL.md", manifest())})
    base = user.create("/knowledge-bases", name="Mine")
    for number, thread in enumerate(threads):
        user.create("/memories", text=prose(20))
        user.ok("POST", f"/knowledge-bases/{base}/documents", files={"file": (f"{number}.md", paragraphs(5).encode())})
        admin.create("/admin/roles", name=f"role {number}", permissions=[])
        site.auditor.create("/audit/holds", subject="thread", subject_id=thread, reason=prose(10))
    admin.create("/admin/quotas", name="All", department_id=str(landmarks.department_id), monthly_tokens=10**11)
    admin.ok("POST", f"/admin/threads/{user.create('/threads')}/erase", json={"reason": "Asked for."})
    site.model.will([use("ask_user", question="Which quarter?")])
    assert user.say(user.create("/threads"), "Sum it up.").exit_reason == "pending"
