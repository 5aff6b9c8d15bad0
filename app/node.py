"""One Lobster process. This is the one place where its parts are wired together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.agents import Agents
from app.configuration.catalogue import Catalogue
from app.configuration.kinds import KINDS
from app.content.blob_store import open_blob_store
from app.content.blobs import Blobs
from app.content.worker import Workers
from app.content.workspace import Workspace
from app.database.storage import Storage, open_storage
from app.environment import Environment
from app.erasure.custody import Custodian
from app.erasure.erasure import Erasure
from app.erasure.sweep import Sweep
from app.evidence.checkpoints import Checkpoints
from app.evidence.restore import Restore
from app.identity.identity import Identity
from app.knowledge.service import Knowledge
from app.log.audit import Audit
from app.log.log import Log
from app.log.repository import Repository
from app.log.requests import Requests
from app.memory.memories import Memories
from app.models.gateway import Gateway
from app.oa.accounts import OaAccounts
from app.oa.submissions import Submissions
from app.rates import Uses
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
from app.search.finder import Search
from app.skills.library import Skills
from app.tasks import Tasks
from app.tools import code, oa, web
from app.tools.dispatcher import Dispatcher
from app.tools.knowledge import search_knowledge
from app.tools.mcp.servers import McpServers
from app.tools.mcp.tools import McpTools
from app.tools.registry import Registry
from app.tools.tool import Services
from app.views.projectors import projectors
from app.web_search import Web
from domain.thread.evolve import evolve


class Node:
    def __init__(self, environment: Environment, storage: Storage) -> None:
        self.environment = environment
        self.storage = storage
        self.tasks = Tasks()

        # The log, and what is read from it
        self.log = Log(storage.url, storage.pool, storage.keys, self.tasks)
        self.threads = Repository(self.log, evolve, megabytes=128)
        self.audit = Audit(self.log)
        self.views, self.search_index = self.projectors = projectors(storage.url, storage.pool, storage.keys)
        self.search = Search(self.log, self.projectors)
        self.catalogue = Catalogue(self.log, KINDS)
        self.uses = Uses(storage.pool, storage.keys)

        # Files
        self.blobs = Blobs(open_blob_store(environment))
        self.workers = Workers(warm_up="app.content.warm_up:load_libraries")
        self.workspace = Workspace(self.blobs, self.workers)

        # People, and what they own
        self.identity = Identity(self.log, self.views, self.catalogue, self.audit, self.uses)
        self.memories = Memories(self.log, self.uses)
        self.skills = Skills(self.log, self.catalogue, self.blobs, self.uses)
        self.agents = Agents(self.catalogue)
        custodian = Custodian(self.log, self.catalogue, self.memories, self.audit)

        # Models
        self.requests = Requests(self.log, self.threads, self.blobs)
        self.gateway = Gateway(self.requests.head_id)
        self.routing = Routing(self.catalogue)
        self.budgets = Budgets(self.catalogue, self.views, storage.pool)
        errands = Errands(self.gateway, self.requests, self.routing)

        # Tools, and the services behind them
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
        self.sandbox = Sandbox([environment.data_dir, environment.master_key_file])
        self.oa = OaAccounts(self.catalogue, storage.keys, self.uses)
        self.submissions = Submissions(self.log, self.views, self.catalogue, self.blobs, self.audit, self.oa)
        self.web = Web(self.catalogue)
        self.mcp = McpServers(self.log, self.catalogue)
        self.tools = Registry(self.catalogue)
        self.tools.offer_when(lambda run: self.knowledge.search.has_any(run.user, run.agent), search_knowledge)
        self.tools.offer_when(lambda _: not self.sandbox.fault and code.libraries(), code.code_exec)
        self.tools.offer_when(lambda _: self.oa.url is not None, *oa.TOOLS)
        self.tools.offer_when(lambda _: self.web.configured, web.web_search)
        self.tools.sources.append(McpTools(self.catalogue, self.tools, self.mcp))

        # Runs
        self.positions = Positions(self.log, self.threads, self.routing.queues)
        self.peers = Peers(self.log, self.views, self.catalogue, self.routing.queues)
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

        # Evidence and erasure
        self.checkpoints = Checkpoints(storage.pool, storage.keys, environment.checkpoint_dir)
        self.erasure = Erasure(self.log, custodian, self.blobs, self.audit, self.checkpoints, self.projectors)
        self.sweep = Sweep(storage.url, self.log, self.erasure, self.blobs, self.checkpoints)
        self.restore = Restore(
            self.log, self.checkpoints, self.blobs, self.audit, custodian.retire, [self.recovery.end_all]
        )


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
