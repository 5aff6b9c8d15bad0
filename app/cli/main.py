"""The commands and their options. Each imports its work when it runs, so that `--help` is quick."""

import gc
import shlex
from pathlib import Path
from typing import IO, Any

import click
import uvloop

from app.environment import Environment
from app.errors import SetupError
from domain.errors import Refusal


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """What is the operator's to mend is told without a traceback."""
        try:
            return super().invoke(ctx)
        except (SetupError, Refusal, OSError) as error:
            raise click.ClickException(str(error)) from None


def _named_command(text: str) -> tuple[str, list[str]]:
    name, _, line = text.partition("=")
    if not (name and (words := shlex.split(line))):
        raise ValueError("give a name, an equals sign and a command line")
    return name, words


@click.group(cls=_Commands)
@click.version_option(package_name="lobster")
def main() -> None:
    """Lobster, a self-hosted agent workspace.

    \b
    LOBSTER_DATA_DIR         Files, keys and the private database [~/.local/share/lobster]
    LOBSTER_DATABASE_URL     Use this PostgreSQL, not the private one
    LOBSTER_MASTER_KEY_FILE  The master key [keys/master.key in the data folder]
    LOBSTER_ADMIN_PASSWORD   The password of the account `admin`, on the first start only
    LOBSTER_S3_ENDPOINT      Keep files in S3, with _BUCKET, _ACCESS_KEY_ID and _SECRET_ACCESS_KEY
    LOBSTER_METRICS_TOKEN    The bearer token that may read /metrics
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
@click.option("--workers", default=1, show_default=True, type=click.IntRange(1, 64), help="Processes on this port.")
@click.option(
    "--notice",
    "notice_s",
    default=0,
    show_default=True,
    type=click.IntRange(0, 300),
    help="Seconds after SIGTERM in which /healthz fails and the port stays open.",
)
@click.option(
    "--drain",
    "drain_s",
    default=5,
    show_default=True,
    type=click.IntRange(0, 3600),
    help="Seconds that active runs then get to finish, before they are handed over.",
)
def serve(
    host: str, port: int, mcp_commands: tuple[tuple[str, list[str]], ...], workers: int, notice_s: int, drain_s: int
) -> None:
    """Serve the API and the web pages."""
    from app.cli.listening import bound, url_of
    from app.cli.plan import Plan

    with bound(host, port) as listener:  # first, so that a port in use is reported before any work
        plan = Plan(Environment.read(), dict(mcp_commands), notice_s, drain_s, url_of(host, listener))
        if workers > 1:
            from app.cli.supervisor import Supervisor

            Supervisor(plan, listener).run(workers)
        else:
            gc.disable()  # until it serves: all that it loads stays
            from app.cli import server

            uvloop.run(server.serve(plan, listener))


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--with-key", is_flag=True, help="Add the master key. Whoever has the folder can then read everything.")
def backup(folder: Path, with_key: bool) -> None:
    """Save the database, the blobs and the checkpoints in a new folder. Safe while servers run."""
    from app.cli import backups

    if not uvloop.run(backups.backup(Environment.read(), folder, with_key=with_key)):
        raise SystemExit(1)


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--master-key",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The key's file, unless it is in place or in the backup.",
)
@click.option("--replace", is_flag=True, help="Destroy what the database holds.")
def restore(folder: Path, master_key: Path | None, replace: bool) -> None:
    """Bring a backup back, put the loss on record, and verify. Stop every server first."""
    from app.cli import backups

    if not uvloop.run(backups.restore(Environment.read(), folder, master_key, replace=replace)):
        raise SystemExit(1)


@main.command()
def doctor() -> None:
    """Say what is wrong with this set-up and how to mend it, and exit 1 on a fault. Safe while servers run."""
    from app.cli import upkeep

    if not uvloop.run(upkeep.doctor(Environment.read())):
        raise SystemExit(1)


@main.command()
@click.option("--only", type=click.Choice(["views", "search"]), help="The lists and records, or the search index.")
def rebuild(only: str | None) -> None:
    """Rebuild every view from the log. Safe while servers run."""
    from app.cli import upkeep

    uvloop.run(upkeep.rebuild(Environment.read(), only))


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
        intact = uvloop.run(verification.verify_log(Environment.read(), key, kept, views=views))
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

    uvloop.run(repair.accept_restore(Environment.read(), confirmed=yes))


@main.command("rebuild-tree")
def rebuild_tree() -> None:
    """Rebuild the table `subtrees` from the log. Safe while servers run."""
    from app.cli import repair

    uvloop.run(repair.rebuild_tree(Environment.read()))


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

    uvloop.run(master_key.take_step(Environment.read(), step))


@main.command("add-model")
@click.argument("model")
@click.option("--base-url", required=True, help="Such as http://127.0.0.1:11434/v1")
@click.option("--context-window", type=int)
def add_model(model: str, base_url: str, context_window: int | None) -> None:
    """Add an OpenAI-compatible model that needs no key, or update the one of that name."""
    from app.cli import upkeep

    uvloop.run(upkeep.add_model(Environment.read(), model, base_url, context_window))


@main.command("restore-admin")
@click.argument("username")
@click.password_option()
def restore_admin(username: str, password: str) -> None:
    """Make or enable a local account that can manage accounts. Auditors are shown that this was done."""
    from app.cli import access

    uvloop.run(access.restore_admin(Environment.read(), username, password))
