"""Restores an administrator's access, for someone who has the server's keys."""

import click

from app.environment import Environment
from app.log.origin import Origin, origin
from app.node import open_node
from domain.configuration import parsed
from domain.identity.users import User


async def restore_admin(environment: Environment, username: str, password: str) -> None:
    parsed(User, {"username": username, "password": password})
    origin.set(Origin(user_agent="lobster restore-admin"))
    async with open_node(environment) as node:
        await node.identity.accounts.restore_admin(username, password)
    click.echo(f"{username} can sign in and manage accounts in the Lobster at {environment.data_dir}.")
