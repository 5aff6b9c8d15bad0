"""`scripts/chaos`: puts a cluster through seeded faults, and exits 1 if a promise was broken."""

import signal
import tempfile
import time
from itertools import groupby
from pathlib import Path

import click

from tests.chaos.faults import KINDS, schedule
from tests.chaos.run import run, staged
from tests.chaos.sabotage import SABOTAGES, build

_SHOWN_OF_A_KIND = 3


@click.command(context_settings={"show_default": True})
@click.option("--seed", default=1, help="Fixes the faults and each client's dice, but not how they interleave.")
@click.option("--faults", default=104, type=click.IntRange(1, 1000))
@click.option("--clients", default=200, type=click.IntRange(1, 300))
@click.option("--pace", default=2.0, type=click.FloatRange(0, 60), help="The mean pause between faults, in seconds.")
@click.option("--kind", "kinds", multiple=True, default=list(KINDS), type=click.Choice(list(KINDS)), help="Only these.")
@click.option("--sabotage", type=click.Choice(list(SABOTAGES)), help="Run a broken copy of the source.")
@click.option("--logs", type=click.File("w"), help="Save the nodes' logs in this file.")
def main(seed, faults, clients, pace, kinds, sabotage, logs):
    """Put three nodes behind nginx through faults while clients work, and check that nothing was lost."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the cluster is taken down
    began = time.monotonic()

    def announce(fault):
        where = f" (node {fault.node})" if KINDS[fault.kind].part == "node" else ""
        click.echo(f"{time.monotonic() - began:6.1f} s  {fault.kind}{where}", err=True)

    with tempfile.TemporaryDirectory(prefix="lobster-chaos-") as folder:
        variables = build(sabotage, Path(folder, "source")) if sabotage else {}
        with staged(Path(folder), seed, variables) as stage:
            counts, findings = run(stage, seed, schedule(seed, faults, pace, kinds), clients, announce)
            if logs:
                logs.writelines(node.output for node in stage.cluster.nodes)
    for name, count in counts.items():
        click.echo(f"{count:9,}  {name}")
    for kind, group in groupby(sorted(findings), lambda finding: finding.partition(":")[0]):
        details = [finding.partition(":")[2] for finding in group]
        click.echo("\n   ".join([f"{kind} ({len(details)}):", *details[:_SHOWN_OF_A_KIND]]))
    click.echo(f"{len(findings)} findings after {faults} faults in {time.monotonic() - began:.0f} s.")
    raise SystemExit(bool(findings))


main(prog_name="scripts/chaos")
