"""The command: runs the benchmarks that are named, and prints one table."""

import tempfile
import time
from importlib import import_module
from pathlib import Path

import click

from scripts.benchmarks.figures import HEADER
from scripts.benchmarks.plan import Plan

_USUAL = (
    *("replies", "features", "threads", "commands", "browser", "uploads", "knowledge", "idle"),
    *("lists", "search", "accounts", "log"),
)
_WHEN_NAMED = ("soak", "recall")


@click.command(epilog=f"NAMES are any of {', '.join(_USUAL)}; and, only when named, {' and '.join(_WHEN_NAMED)}.")
@click.argument("names", nargs=-1, type=click.Choice([*_USUAL, *_WHEN_NAMED]), metavar="[NAMES]...")
@click.option("--scale", default=1.0, type=click.FloatRange(0, min_open=True), help="Multiplies the large sizes.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keep the large database in this folder, and use it again.",
)
@click.option("--tokenizer", type=click.Path(exists=True), help="A tokenizer.json. Without it, tokens are estimated.")
@click.option("--embedding-url", help="For recall: an OpenAI-compatible server. Without it, only keywords are used.")
@click.option("--embedding-model", default="embedding")
def main(names: tuple[str, ...], scale: float, keep: Path | None, **options: str) -> None:
    """Measure Lobster, check every reply, and exit 1 if a goal is missed. The table goes to standard output."""
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        plan = Plan(scale, keep or Path(scratch), **options)
        click.echo(HEADER)
        for name in names or _USUAL:
            click.echo(f"| **`{name}`** | | | |")
            began = time.monotonic()
            for figure in import_module(f"scripts.benchmarks.{name}").measure(plan):
                click.echo(figure.row)
                missed |= figure.missed
            click.echo(f"`{name}` took {time.monotonic() - began:.0f} s.", err=True)
    raise SystemExit(int(missed))


if __name__ == "__main__":
    main(prog_name="scripts/bench")
