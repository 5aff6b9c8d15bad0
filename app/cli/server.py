"""Runs one node behind uvicorn until it is told to stop."""

import asyncio
import contextlib
import gc
import resource
import signal
import socket
from collections.abc import Iterator

import click
import uvicorn
from msgspec import ValidationError, convert

from app.api.application import create_app
from app.api.sse import KEEP_ALIVE_S, OpenStreams
from app.api.tracing import traced
from app.environment import Environment
from app.errors import SetupError
from app.log.database import CONNECTION_ERRORS
from app.logs import configure_logs
from app.node import Node, open_node
from app.tools.mcp.link import Commands
from domain.errors import Conflict
from domain.users import Password


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again when it is done, before the node has closed."""
        yield


async def serve(environment: Environment, host: str, port: int, mcp_commands: Commands) -> None:
    configure_logs()
    _allow_many_connections()
    with _bound(host, port) as listener:  # first, so that a port in use is reported before any work
        async with open_node(environment) as node:
            streams = OpenStreams()
            config = uvicorn.Config(
                traced(create_app(node, streams)),
                interface="asgi3",
                http="httptools",
                ws="none",
                lifespan="off",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=5,
            )
            server = _Server(config)

            def stop() -> None:
                server.should_exit = True
                streams.close()

            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop)
            with _reporting_port(host, port):
                listener.listen()  # two processes may both have bound the port
            await _greet(node, environment, _url(host, listener.getsockname()[1]))
            node.mcp.commands = mcp_commands
            node.start_serving()
            node.tasks.every(KEEP_ALIVE_S, streams.keep_alive)
            node.tasks.every(1, streams.close_refused)
            gc.freeze()  # what is loaded now stays, so the collector need not walk it again
            gc.set_threshold(20_000)
            await server.serve([listener])
            await node.runner.hand_over()
            with contextlib.suppress(*CONNECTION_ERRORS):
                await node.identity.api_calls.write()
            await node.tasks.close()
            await node.checkpoints.close()


async def _greet(node: Node, environment: Environment, url: str) -> None:
    accounts = node.identity.accounts
    if environment.admin_password and await accounts.needs_setup():
        try:
            password = convert(environment.admin_password, Password)
        except ValidationError:
            raise SetupError("LOBSTER_ADMIN_PASSWORD must have 8 to 1024 characters.") from None
        with contextlib.suppress(Conflict):  # another node was quicker
            await accounts.set_up(accounts.setup_token, "admin", password)
    click.echo(f"Lobster is at {url}")
    if await accounts.needs_setup():
        click.echo(f"Make the first account with this one-time link: {url}/#/setup?token={accounts.setup_token}")


def _url(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host  # noqa: S104
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


@contextlib.contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    """Bound but not yet listening, so clients are refused, not left waiting, while the node starts."""
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with _reporting_port(host, port):
            listener.bind((host, port))
        yield listener


@contextlib.contextmanager
def _reporting_port(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"Cannot listen on {host} port {port}: {error.strerror}. See --host and --port.") from None


def _allow_many_connections() -> None:
    """Each live reply takes two, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
