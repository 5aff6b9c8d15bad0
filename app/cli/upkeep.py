"""The short commands that an operator runs beside a server, or without one."""

from typing import Any
from uuid import uuid4

import click

from app.database.storage import open_storage, require_data
from app.environment import Environment
from app.node import open_node
from app.operations.doctor import examine
from app.views.rebuild import rebuild_all
from domain.configuration import parsed
from domain.models.profiles import Model


async def rebuild(environment: Environment, only: str | None = None) -> None:
    require_data(environment)
    async with open_storage(environment) as storage:
        events = await rebuild_all(storage.url, environment.master_key_file, only)
    click.echo(f"Rebuilt the views from {events:,} events.")


async def doctor(environment: Environment) -> bool:
    healthy = True
    async for level, subject, text in examine(environment):
        click.echo(f"{level:<8}{subject:<13}{text}")
        healthy &= level != "FAULT"
    return healthy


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
