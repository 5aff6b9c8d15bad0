"""`lobster backup` and `lobster restore`."""

import asyncio
from pathlib import Path

import asyncpg
import click

from app.cli import repair, verification
from app.database.connections import UNHURRIED, connect
from app.database.storage import open_database, require_data
from app.environment import Environment
from app.errors import SetupError
from app.evidence.signing import EvidenceError
from app.operations.backup import back_up
from app.operations.backup_set import BackupSet
from app.operations.restore import Restoration, contents


async def backup(environment: Environment, folder: Path, *, with_key: bool) -> bool:
    require_data(environment)
    async with open_database(environment) as (url, _):
        try:
            manifest, faults = await back_up(environment, url, BackupSet(folder), with_key=with_key)
        except (OSError, EvidenceError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise SetupError(f"No backup was made: {error}") from None
    for fault in faults:
        click.echo(fault)
    click.echo(f"Saved {manifest.events:,} events and {manifest.blobs:,} blobs in {folder}.")
    if with_key:
        click.echo("It HOLDS the master key, so whoever has this folder can read every conversation.")
    else:
        click.echo(
            f"It does NOT hold the master key, and cannot be restored without it. Keep a copy of "
            f"{environment.master_key_file} (key {', '.join(manifest.master_key_ids)}) in another place."
        )
    if faults:
        click.echo(f"The backup has the {len(faults):,} fault(s) above. Keep your earlier backups.")
    return not faults


async def restore(environment: Environment, folder: Path, master_key: Path | None, *, replace: bool) -> bool:
    restoration = await asyncio.to_thread(Restoration, environment, BackupSet(folder), master_key)
    async with open_database(environment) as (url, _):
        connection = await connect(url, **UNHURRIED)
        try:
            await repair.require_no_servers(connection)
            if (held := await contents(connection)) and not replace:
                raise SetupError(
                    f"The database holds {held}, which a restore would destroy. Back it up, and then add --replace. "
                    "Or restore into an empty database. Nothing was changed."
                )
            foreign = await restoration.carry_out(connection)
        finally:
            await connection.close()
        manifest = restoration.manifest
        click.echo(f"Restored the {manifest.events:,} events of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
        for table in foreign:
            click.echo(f"The table {table} is not Lobster's, and was left out.")
        await repair.accept_restore(environment, confirmed=True, restored=True)
        return await verification.verify_log(environment, None, None, views=True)
