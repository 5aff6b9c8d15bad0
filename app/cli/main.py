"""The commands and their options. Each imports its work when it runs, so that `--help` is quick."""

import shlex
from collections.abc import Coroutine
from typing import IO, Any, TypeVar

import click
import uvloop

from app.environment import Environment
from app.errors import SetupError
from domain.errors import Refusal

T = TypeVar("T")


def _named_command(text: str) -> tuple[str, list[str]]:
    name, _, line = text.partition("=")
    if not (name and (words := shlex.split(line))):
        raise ValueError("give a name, an equals sign and a command line")
    return name, words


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
@click.option(
    "--mcp-command",
    "mcp_commands",
    multiple=True,
    type=_named_command,
    metavar="NAME=COMMAND",
    help="Let admins add this program as an MCP server, by its name. May be repeated.",
)
def serve(host: str, port: int, mcp_commands: tuple[tuple[str, list[str]], ...]) -> None:
    """Serve the API and the web pages."""
    from app.cli import server

    _run(server.serve(Environment.read(), host, port, dict(mcp_commands)))


@main.command()
def rebuild() -> None:
    """Rebuild every view from the log. Safe while servers run."""
    from app.cli import upkeep

    _run(upkeep.rebuild(Environment.read()))


@main.command()
@click.argument("bundle", required=False, type=click.File("rb"))
@click.option("--public-key", metavar="HEX", help="Trust this key, and do without the master key.")
@click.option("--checkpoint", "kept", type=click.File("rb"), help="A file with checkpoints that you kept.")
@click.option("--views", is_flag=True, help="Also compare the views with the log.")
def verify(bundle: IO[bytes] | None, public_key: str | None, kept: IO[bytes] | None, views: bool) -> None:
    """Check the whole log, or an evidence bundle, and exit 1 if it was changed. Safe while servers run."""
    from app.cli import verification

    key = verification.parse_key(public_key) if public_key is not None else None
    if bundle is None:
        intact = _run(verification.verify_log(Environment.read(), key, kept, views=views))
    elif key and not kept and not views:
        intact = verification.verify_bundle(bundle, key)
    else:
        raise click.UsageError("A bundle is checked with --public-key, and no other option.")
    if not intact:
        raise SystemExit(1)


@main.command("accept-restore")
@click.option("--yes", is_flag=True, help="Do not ask.")
def accept_restore(yes: bool) -> None:
    """Put on record that the log is behind its checkpoints, so that servers start again."""
    from app.cli import repair

    _run(repair.accept_restore(Environment.read(), confirmed=yes))


@main.command("rebuild-tree")
def rebuild_tree() -> None:
    """Rebuild the table `subtrees` from the log. Safe while servers run."""
    from app.cli import repair

    _run(repair.rebuild_tree(Environment.read()))


@main.command("master-key")
@click.argument("step", type=click.Choice(["add", "rotate", "retire"]))
def master_key(step: str) -> None:
    """Replace the master key. Each step is safe while servers run, and may be run again.

    \b
    add     Adds a new key to the file. Back the file up, and copy it to every node.
    rotate  Wraps every key with the new one.
    retire  Takes the old key out of the file.
    """
    from app.cli import master_key

    _run(master_key.take_step(Environment.read(), step))


@main.command("add-model")
@click.argument("model")
@click.option("--base-url", required=True, help="Such as http://127.0.0.1:11434/v1")
@click.option("--context-window", type=int)
def add_model(model: str, base_url: str, context_window: int | None) -> None:
    """Add an OpenAI-compatible model that needs no key, or update the one of that name."""
    from app.cli import upkeep

    _run(upkeep.add_model(Environment.read(), model, base_url, context_window))


@main.command("restore-admin")
@click.argument("username")
@click.password_option()
def restore_admin(username: str, password: str) -> None:
    """Make or enable a local account that can manage accounts. Auditors are shown that this was done."""
    from app.cli import access

    _run(access.restore_admin(Environment.read(), username, password))


def _run(work: Coroutine[Any, Any, T]) -> T:
    try:
        return uvloop.run(work)
    except (SetupError, Refusal) as error:
        raise click.ClickException(str(error)) from None
