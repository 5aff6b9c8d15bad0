"""The commands and their options. Each imports its work when it runs, so that `--help` is quick."""

from collections.abc import Coroutine
from typing import Any, TypeVar

import click
import uvloop

from app.environment import Environment
from app.errors import SetupError
from domain.errors import Refusal

T = TypeVar("T")


@click.group()
@click.version_option(package_name="lobster")
def main() -> None:
    """Lobster, a self-hosted agent workspace.

    \b
    LOBSTER_DATA_DIR         Files, keys and the private database [~/.local/share/lobster]
    LOBSTER_DATABASE_URL     Use this PostgreSQL, not the private one
    LOBSTER_MASTER_KEY_FILE  The master key [keys/master.key in the data folder]
    LOBSTER_ADMIN_PASSWORD   The password of the account `admin`, on the first start only
    """


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8080, show_default=True, type=click.IntRange(0, 65535))
def serve(host: str, port: int) -> None:
    """Serve the API and the web pages."""
    from app.cli import server

    _run(server.serve(Environment.read(), host, port))


@main.command()
def rebuild() -> None:
    """Rebuild every view from the log. Safe while servers run."""
    from app.cli import upkeep

    _run(upkeep.rebuild(Environment.read()))


@main.command()
def verify() -> None:
    """Check the whole log, and exit 1 if it was changed. Safe while servers run."""
    from app.cli import upkeep

    if not _run(upkeep.verify(Environment.read())):
        raise SystemExit(1)


@main.command("add-model")
@click.argument("model")
@click.option("--base-url", required=True, help="Such as http://127.0.0.1:11434/v1")
@click.option("--context-window", type=int)
def add_model(model: str, base_url: str, context_window: int | None) -> None:
    """Add an OpenAI-compatible model that needs no key, or update the one of that name."""
    from app.cli import upkeep

    _run(upkeep.add_model(Environment.read(), model, base_url, context_window))


def _run(work: Coroutine[Any, Any, T]) -> T:
    try:
        return uvloop.run(work)
    except (SetupError, Refusal) as error:
        raise click.ClickException(str(error)) from None
