"""One Lobster process. This is the one place where its parts are wired together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.agents import Agents
from app.configuration.catalogue import Catalogue
from app.content.blob_store import open_blob_store
from app.content.blobs import Blobs
from app.content.worker import Workers
from app.content.workspace import Workspace
from app.database.frozen import end_frozen_sessions
from app.database.storage import Storage, open_storage
from app.environment import Environment
from app.erasure.custody import Custodian
from app.erasure.erasure import Erasure
from app.erasure.sweep import Sweep
from app.evidence import checkpoints
from app.evidence.checkpoints import Checkpoints
from app.evidence.restore import Restore
from app.evidence.syslog import Syslog
from app.identity.identity import Identity
from app.knowledge.service import Knowledge
from app.log.audit import Audit
from app.log.log import Log
from app.log.repository import Repository
from app.log.requests import Requests
from app.log.rotation import KeyFollower
from app.memory.memories import Memories
from app.models.gateway import Gateway
from app.oa.accounts import OaAccounts
from app.oa.submissions import Submissions
from app.rates import EXCHANGE_EVERY_S, Uses
from app.runtime import positions
from app.runtime.briefs import Briefs
from app.runtime.budgets import Budgets
from app.runtime.chat import Chat
from app.runtime.errands import Errands
from app.runtime.forks import Forks
from app.runtime.loop import Runtime
from app.runtime.peers import Peers
from app.runtime.positions import Positions
from app.runtime.recovery import Recovery
from app.runtime.routing import Routing
from app.runtime.runner import Runner
from app.runtime.setup import Setups
from app.runtime.uploads import Uploads
from app.sandbox.sandbox import Sandbox
from app.search import Search
from app.skills.library import Skills
from app.tasks import Tasks
from app.tools import code, oa, web
from app.tools.dispatcher import Dispatcher
from app.tools.knowledge import search_knowledge
from app.tools.mcp.servers import McpServers
from app.tools.mcp.tools import McpTools
from app.tools.registry import Registry
from app.tools.tool import Services
from app.views.projector import TEND_EVERY_S, Projector
from app.web_search import Web
from domain.agents.agent import Agent
from domain.agents.skills import Skill
from domain.agents.templates import Template
from domain.configuration import Configuration
from domain.erasure.retention import Retention
from domain.evidence.syslog import SyslogReceiver
from domain.identity.providers import PROVIDER_KINDS
from domain.identity.users import User
from domain.knowledge.bases import EmbeddingModel, KnowledgeBase, PersonalBase
from domain.models.profiles import Model
from domain.models.quotas import Quota
from domain.oa.settings import DocumentSystem
from domain.settings import Settings
from domain.thread.evolve import evolve
from domain.tools.mcp_servers import McpServer
from domain.tools.mcp_tools import McpToolset
from domain.tools.policy import ToolPolicy
from domain.tools.web_search import WebSearch
from projections import SEARCH, VIEWS

KINDS: tuple[type[Configuration], ...] = (
    Settings,
    Model,
    Quota,
    User,
    Agent,
    Skill,
    Template,
    ToolPolicy,
    McpServer,
    McpToolset,
    SyslogReceiver,
    KnowledgeBase,
    PersonalBase,
    EmbeddingModel,
    DocumentSystem,
    WebSearch,
    Retention,
    *PROVIDER_KINDS,
)


class Node:
    def __init__(self, environment: Environment, storage: Storage) -> None:
        self.environment = environment
        self.storage = storage
        self.tasks = Tasks()
        self.log = Log(storage.url, storage.pool, storage.keys, self.tasks)
        self.views = Projector(storage.url, storage.pool, VIEWS)
        self.search_index = Projector(storage.url, storage.pool, SEARCH, storage.keys)
        self.search = Search(self.log, self.search_index)
        self.uses = Uses(storage.pool, storage.keys)
        self.memories = Memories(self.log, self.uses)
        self.blobs = Blobs(open_blob_store(environment))
        self.threads = Repository(self.log, evolve, megabytes=128)
        self.catalogue = Catalogue(self.log, KINDS)
        self.skills = Skills(self.log, self.catalogue, self.blobs, self.uses)
        self.agents = Agents(self.catalogue)
        self.audit = Audit(self.log)
        self.requests = Requests(self.log, self.threads, self.blobs)
        self.identity = Identity(self.log, self.views, self.catalogue, self.audit, self.uses)
        self.gateway = Gateway(self.requests.head_id)
        self.workers = Workers()
        self.workspace = Workspace(self.blobs, self.workers)
        self.sandbox = Sandbox([environment.data_dir, environment.master_key_file])
        self.oa = OaAccounts(self.catalogue, storage.keys, self.uses)
        self.submissions = Submissions(self.log, self.views, self.catalogue, self.blobs, self.audit, self.oa)
        self.web = Web(self.catalogue)
        self.tools = Registry(self.catalogue)
        custodian = Custodian(self.log, self.catalogue, self.memories, self.audit)
        self.knowledge = Knowledge(
            storage.url,
            self.log,
            self.views,
            self.catalogue,
            self.blobs,
            self.audit,
            self.gateway,
            self.workspace.reader,
            custodian,
        )
        self.tools.offer_when(lambda run: self.knowledge.search.has_any(run.user, run.agent), search_knowledge)
        self.tools.offer_when(lambda _: not self.sandbox.fault and code.libraries(), code.code_exec)
        self.tools.offer_when(lambda _: self.oa.url is not None, *oa.TOOLS)
        self.tools.offer_when(lambda _: self.web.configured, web.web_search)
        self.mcp = McpServers(self.log, self.catalogue)
        self.tools.sources.append(McpTools(self.catalogue, self.tools, self.mcp))
        self.routing = Routing(self.catalogue)
        self.budgets = Budgets(self.catalogue, self.views, storage.pool)
        self.positions = Positions(self.log, self.threads, self.routing.queues)
        self.peers = Peers(self.log, self.views, self.catalogue, self.routing.queues)
        errands = Errands(self.gateway, self.requests, self.routing)
        runtime = Runtime(
            self.catalogue,
            Setups(self.catalogue, self.agents, self.tools, self.skills, environment.secrets()),
            self.requests,
            self.gateway,
            Dispatcher(self.catalogue, self.tools, self.uses),
            Briefs(self.catalogue, self.routing, errands),
            Services(
                self.workspace,
                self.memories,
                self.skills,
                self.knowledge.search,
                self.sandbox,
                self.oa,
                self.submissions,
                self.web,
            ),
            self.routing,
            self.budgets,
            self.positions,
        )
        self.runner = Runner(runtime, self.log.writer.node, self.peers)
        self.chat = Chat(self.catalogue, self.runner)
        self.uploads = Uploads(self.routing, self.budgets, self.workspace, errands)
        self.forks = Forks(self.threads, self.blobs, self.workspace.large_files)
        self.recovery = Recovery(self.log, self.views, self.catalogue, self.threads, self.runner)
        self.checkpoints = Checkpoints(storage.pool, storage.keys, environment.checkpoint_dir)
        self.projectors = (self.views, self.search_index)
        self.erasure = Erasure(self.log, custodian, self.blobs, self.audit, self.checkpoints, self.projectors)
        self.sweep = Sweep(storage.url, self.log, self.erasure, self.blobs, self.checkpoints)
        self.restore = Restore(
            self.log, self.checkpoints, self.blobs, self.audit, custodian.retire, [self.recovery.end_all]
        )

    def start_serving(self) -> None:
        """Starts the work that a server does unasked, and a short command does not."""
        self.tasks.spawn(self.sandbox.check())
        self.tasks.every(1, self._recover)
        self.tasks.every(1, self._end_frozen_sessions)
        self.tasks.every(1, self.peers.refresh)
        self.tasks.every(EXCHANGE_EVERY_S, self.uses.exchange)
        self.tasks.every(60, self.uses.forget_expired)
        self.tasks.every(positions.INTERVAL_S, self.positions.broadcast)
        self.tasks.every(1, self.search_index.catch_up)
        self.tasks.every(1, self._stop_forbidden_runs)
        self.identity.start(self.tasks)
        self.knowledge.start(self.tasks)
        self.tasks.every(1, self.mcp.watch)
        self.sweep.start(self.tasks)
        for projector in self.projectors:
            self.tasks.every(TEND_EVERY_S, projector.tend)
        self.tasks.every(1, KeyFollower(self.log).follow)
        self.tasks.every(checkpoints.INTERVAL_S, self.checkpoints.keep_up)
        self.tasks.every(checkpoints.INTERVAL_S, Syslog(self.catalogue, self.views, self.checkpoints.signer).forward)
        if self.storage.private:
            self.tasks.every(2, self._revive_database)

    async def _recover(self) -> None:
        if not (self.checkpoints.fault or self.runner.draining):
            await self.recovery.sweep()

    async def _end_frozen_sessions(self) -> None:
        await self.log.writer.connected.wait()
        await end_frozen_sessions(self.storage.pool)

    async def _stop_forbidden_runs(self) -> None:
        await self.runner.stop_unless(self.identity.gate.may_go_on)

    async def _revive_database(self) -> None:
        if self.storage.private and not self.log.writer.connected.is_set():
            await asyncio.to_thread(self.storage.private.keep_running)


@asynccontextmanager
async def open_node(environment: Environment, *, restoring: bool = False) -> AsyncIterator[Node]:
    """Runs that are active when it closes are taken over, as after a crash."""
    async with open_storage(environment) as storage:
        node = Node(environment, storage)
        try:
            if not restoring:
                await node.checkpoints.require_intact()
            node.tasks.every(0.5, node.log.writer.run)
            await node.views.rebuild(only_if_outdated=True)
            await node.search_index.restart_if_outdated()
            await node.log.writer.connected.wait()
            await node.catalogue.refresh()
            yield node
        finally:
            await node.tasks.close()
            await node.gateway.close()
            await node.workers.close()
