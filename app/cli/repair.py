"""The commands for a log that a server refuses to start on."""

import click

from app.cli import upkeep
from app.database.connections import connect, count_nodes
from app.database.storage import open_storage, require_data
from app.environment import Environment
from app.errors import SetupError
from app.evidence.checkpoints import Checkpoints
from app.evidence.restore import assess
from app.evidence.signing import EvidenceError
from app.node import open_node
from projections.tables import Connection


async def accept_restore(environment: Environment, *, confirmed: bool, restored: bool = False) -> None:
    """With `restored`, a loss is recorded even if no checkpoint survived to show it."""
    require_data(environment)
    async with open_storage(environment) as storage:
        checkpoints = Checkpoints(storage.pool, storage.keys, environment.checkpoint_dir)
        connection = await connect(storage.url, idle_in_transaction_session_timeout="10min")
        try:
            await require_no_servers(connection)
            loss = await assess(connection, checkpoints, storage.keys.master, restored=restored)
        except EvidenceError as error:
            raise SetupError(str(error)) from None
        finally:
            await connection.close()
        if loss is None:
            click.echo("The log is not behind its checkpoints. Nothing was changed.")
            return
        click.echo(
            f"The log has {loss.size:,} events, and checkpoint {loss.lost_number} signed {loss.lost_size:,}. "
            f"Checkpoints vouch for the first {loss.proven_size:,}."
        )
        if not confirmed:
            click.confirm("Accept this log, and put the loss on record for good?", abort=True)
        await upkeep.rebuild(environment)
        async with open_node(environment, restoring=True) as node:
            erased = await node.restore.accept(loss)
    click.echo(f"The loss is on record, and {erased:,} erasure(s) were applied again. Servers may start.")


async def require_no_servers(connection: Connection) -> None:
    if await count_nodes(connection):
        raise SetupError("Stop every server first.")


async def rebuild_tree(environment: Environment) -> None:
    require_data(environment)
    async with open_storage(environment) as storage:
        try:
            await Checkpoints(storage.pool, storage.keys, environment.checkpoint_dir).replant()
        except EvidenceError as error:
            raise SetupError(f"{error} Nothing was changed.") from None
    click.echo("Rebuilt the table `subtrees`.")
