"""The three steps that replace the master key."""

import click

from app.database.connections import connect
from app.database.storage import require_data
from app.environment import Environment
from app.log.rotation import Rotation
from app.node import open_node


async def take_step(environment: Environment, step: str) -> None:
    require_data(environment)
    async with open_node(environment) as node:
        connection = await connect(node.storage.url)
        try:
            action, told = await _STEPS[step](Rotation(connection, node.log.keys.master))
        finally:
            await connection.close()
        await node.audit.record(None, action, None)
    click.echo(told)


async def _add(rotation: Rotation) -> tuple[str, str]:
    key_id = await rotation.add()
    return "master_key.added", (
        f"The file now holds the new key {key_id.hex()}. Back it up, and copy it to every node that has its own. "
        "Then run `lobster master-key rotate`."
    )


async def _rotate(rotation: Rotation) -> tuple[str, str]:
    count = await rotation.rotate()
    return "master_key.rotated", f"Wrapped {count:,} keys with the new key. Next, run `lobster master-key retire`."


async def _retire(rotation: Rotation) -> tuple[str, str]:
    retired = ", ".join(key_id.hex() for key_id in await rotation.retire()) or "none"
    return "master_key.retired", f"Retired keys: {retired}. Only backups from before the rotation need them."


_STEPS = {"add": _add, "rotate": _rotate, "retire": _retire}
