"""The work that a server does unasked, and a short command does not."""

import asyncio
from typing import NamedTuple

from app.database.frozen import end_frozen_sessions
from app.evidence import checkpoints
from app.evidence.syslog import Syslog
from app.log.rotation import KeyFollower
from app.node import Node
from app.rates import EXCHANGE_EVERY_S
from app.runtime import positions
from app.views.projector import TEND_EVERY_S


class Jobs(NamedTuple):
    node: Node

    def start(self) -> None:
        """They end when the node closes."""
        node, tasks = self.node, self.node.tasks
        tasks.spawn(node.sandbox.check())

        tasks.every(1, self._recover)
        tasks.every(1, self._stop_forbidden_runs)
        tasks.every(1, node.peers.keep_up)
        tasks.every(positions.INTERVAL_S, node.positions.broadcast)
        tasks.every(EXCHANGE_EVERY_S, node.uses.tell)
        tasks.every(EXCHANGE_EVERY_S, node.log.on_news(node.uses.listen))
        tasks.every(60, node.uses.forget_expired)

        node.identity.start(tasks)
        node.knowledge.start(tasks)
        node.sweep.start(tasks)
        tasks.every(1, node.mcp.watch)

        tasks.every(1, node.log.on_news(node.search_index.catch_up))
        for projector in node.projectors:
            tasks.every(TEND_EVERY_S, projector.tend)

        tasks.every(1, KeyFollower(node.log).follow)
        tasks.every(checkpoints.INTERVAL_S, node.checkpoints.keep_up)
        tasks.every(checkpoints.INTERVAL_S, Syslog(node.catalogue, node.views, node.checkpoints.signer).forward)

        tasks.every(2, self._end_frozen_sessions)
        if node.storage.private:
            tasks.every(2, self._revive_database)

    async def _recover(self) -> None:
        if not (self.node.checkpoints.fault or self.node.runner.draining):
            await self.node.recovery.sweep()

    async def _stop_forbidden_runs(self) -> None:
        await self.node.runner.stop_unless(self.node.identity.gate.may_go_on)

    async def _end_frozen_sessions(self) -> None:
        await self.node.log.writer.connected.wait()
        await end_frozen_sessions(self.node.storage.pool)

    async def _revive_database(self) -> None:
        if (private := self.node.storage.private) and not self.node.log.writer.connected.is_set():
            await asyncio.to_thread(private.keep_running)
