"""The short commands that an operator runs beside a server, or without one."""

from typing import Any
from uuid import uuid4

import click

from app.content.blobs import Blobs
from app.environment import Environment
from app.errors import SetupError
from app.log.configuration import parsed
from app.log.database import connect
from app.log.projector import Projector
from app.log.storage import open_database, open_storage
from app.log.verify import Verifier
from app.node import open_node
from domain.models import Model
from projections import PROJECTIONS


async def rebuild(environment: Environment) -> None:
    _require_data(environment)
    async with open_storage(environment) as storage:
        for projection in PROJECTIONS:
            events = await Projector(storage.url, storage.pool, projection, storage.keys).rebuild()
    click.echo(f"Rebuilt the views from {events:,} events.")


async def verify(environment: Environment) -> bool:
    """Needs no key, and changes nothing."""
    _require_data(environment)
    async with open_database(environment) as (url, _):
        connection = await connect(url, idle_in_transaction_session_timeout="10min")
        try:
            if not await connection.fetchval("select to_regclass('events') is not null"):
                raise SetupError("This database has no log.")
            verifier, faults = Verifier(connection, Blobs(environment.blob_dir)), 0
            async for fault in verifier.faults():
                click.echo(fault)
                faults += 1
        finally:
            await connection.close()
    verdict = f"The log is NOT intact: {faults:,} fault(s) in" if faults else "The log is intact:"
    click.echo(f"{verdict} {verifier.events:,} events.")
    return not faults


async def add_model(environment: Environment, name: str, base_url: str, context_window: int | None) -> None:
    fields: dict[str, Any] = {"name": name, "protocol": "openai", "base_url": base_url, "model": name}
    fields |= {"context_window": context_window} if context_window else {}
    model = parsed(Model, fields)
    async with open_node(environment) as node:
        if existing := await node.catalogue.named(Model, name):
            await node.catalogue.update(Model, existing.id, fields, actor_id=None)
        else:
            await node.catalogue.create(uuid4(), model, actor_id=None)
    click.echo(f"The model {name} is set up.")


def _require_data(environment: Environment) -> None:
    """A mistyped folder must not be taken for an empty, intact log."""
    if not environment.database_url and not (environment.data_dir / "postgres").is_dir():
        raise SetupError(f"There is no Lobster data in {environment.data_dir}. Set LOBSTER_DATA_DIR.")
