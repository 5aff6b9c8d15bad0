"""Runs one node behind uvicorn until it is told to stop."""

import asyncio
import contextlib
import gc
import multiprocessing
import resource
import signal
import socket
from collections.abc import Callable, Iterator

import click
import structlog
import uvicorn

from app.api.application import create_app
from app.api.http.open_streams import KEEP_ALIVE_S, OpenStreams
from app.api.http.protocol import BoundedHttp
from app.api.http.tracing import traced
from app.cli.listening import listen
from app.cli.plan import Plan
from app.cli.starting import started
from app.database.connections import CONNECTION_ERRORS
from app.jobs import Jobs
from app.logs import configure_logs
from app.node import Node
from app.operations import metrics

_IN_FLIGHT_S = 0.1
"""For the request of a connection that was just accepted to arrive, or a run's last frames to leave."""
_FIRST_REQUEST_S = 2
"""A busy proxy may be this slow to write to a connection that it has opened. Closing that would lose its request."""

log = structlog.get_logger()


class _Server(uvicorn.Server):
    def __init__(self, plan: Plan, node: Node, streams: OpenStreams) -> None:
        super().__init__(
            uvicorn.Config(
                traced(create_app(node, streams)),
                interface="asgi3",
                http=BoundedHttp,
                ws="none",
                lifespan="off",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=4,
            )
        )
        self._plan = plan
        self._runner = node.runner
        self._streams = streams
        self._in_a_hurry = False

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again when it is done, before the node has closed."""
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGTERM, self._stop)
        loop.add_signal_handler(signal.SIGINT, self._stop_at_once)
        if supervisor := multiprocessing.parent_process():
            loop.add_reader(supervisor.sentinel, self._follow_supervisor, supervisor.sentinel)
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("node.draining", active_runs=len(self._runner.driving))
        await self._wait(self._plan.notice_s)
        for server in self.servers:  # any proxy may send a refused request elsewhere, even a POST
            server.close()
        await asyncio.sleep(_IN_FLIGHT_S)
        connections = self.server_state.connections
        await self._wait(_FIRST_REQUEST_S, until=lambda: all(getattr(one, "cycle", None) for one in connections))
        for connection in list(connections):
            connection.shutdown()  # after the reply that it is sending
        await self._wait(self._plan.drain_s, until=lambda: not self._runner.driving)
        self._streams.close()
        await super().shutdown(sockets)

    async def _wait(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (until() or self._in_a_hurry):  # noqa: ASYNC110
                    await asyncio.sleep(_IN_FLIGHT_S)
                await asyncio.sleep(_IN_FLIGHT_S)

    def _stop(self) -> None:
        self._runner.draining = self.should_exit = True

    def _stop_at_once(self) -> None:
        self._in_a_hurry = True
        self._stop()

    def _follow_supervisor(self, sentinel: int) -> None:
        """It was killed, and its successor needs the port."""
        asyncio.get_running_loop().remove_reader(sentinel)
        self._stop_at_once()


async def serve(plan: Plan, listener: socket.socket, on_ready: Callable[[], None] = lambda: None) -> None:
    configure_logs()
    _allow_many_connections()
    async with started(plan.environment, sets_up=bool(plan.announced_url)) as (node, needs_setup):
        streams = OpenStreams()
        server = _Server(plan, node, streams)
        listen(listener)
        if plan.announced_url:
            _greet(node, plan.announced_url, needs_setup)
        node.mcp.commands = plan.mcp_commands
        Jobs(node).start()
        node.tasks.every(KEEP_ALIVE_S, streams.keep_alive)
        node.tasks.every(1, streams.close_refused)
        node.tasks.every(0, lambda: metrics.sample(len(node.runner.driving), len(streams.followers)))
        gc.freeze()  # what is loaded now stays, so the collector need not walk it again
        gc.set_threshold(50_000)
        gc.enable()
        on_ready()
        await server.serve([listener])
        await node.runner.hand_over()
        with contextlib.suppress(*CONNECTION_ERRORS):
            await node.identity.api_calls.write()
            await node.uses.tell()
        await node.tasks.close()
        await node.checkpoints.close()


def _greet(node: Node, url: str, needs_setup: bool) -> None:
    click.echo(f"Lobster is at {url}")
    if needs_setup:
        token = node.identity.accounts.setup_token
        click.echo(f"Make the first account with this one-time link: {url}/#/setup?token={token}")


def _allow_many_connections() -> None:
    """Each live reply takes two, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
