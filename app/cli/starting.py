"""Opens a server's node, and begins again if the database is lost on the way."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import asyncpg
import structlog
from msgspec import ValidationError, convert

from app.database.connections import CONNECTION_ERRORS
from app.database.storage import Unreachable
from app.environment import Environment
from app.errors import SetupError
from app.node import Node, open_node
from domain.errors import Conflict, Unavailable
from domain.identity.users import Password

_PATIENCE_S = 60
_PAUSE_S = 0.5

log = structlog.get_logger()


@asynccontextmanager
async def started(environment: Environment, *, sets_up: bool) -> AsyncIterator[tuple[Node, bool]]:
    """Yields the node, and whether it is to offer the set-up link."""
    give_up_at = None
    while True:
        async with AsyncExitStack() as stack:
            try:
                node = await stack.enter_async_context(open_node(environment))
                needs_setup = sets_up and await _set_up(node)
            except (Unreachable, Unavailable, *CONNECTION_ERRORS) as error:
                if not _may_pass(error, has_answered=give_up_at is not None):
                    raise
                give_up_at = give_up_at or time.monotonic() + _PATIENCE_S
                if time.monotonic() > give_up_at:
                    raise SetupError(f"The database did not stay up for long enough to start: {error}") from None
                log.warning("start.delayed", reason=type(error.__cause__ or error).__name__)
            else:
                yield node, needs_setup
                return
        await asyncio.sleep(_PAUSE_S)


def _may_pass(error: BaseException, *, has_answered: bool) -> bool:
    """A database that never answered is reported at once, since its URL may be wrong. So is a fault of a file."""
    if isinstance(error, Unreachable):
        return has_answered or isinstance(error.__cause__, asyncpg.CannotConnectNowError)
    return not (isinstance(error, OSError) and error.filename)


async def _set_up(node: Node) -> bool:
    """Makes the first account if its password is given. Returns whether there still is none."""
    accounts = node.identity.accounts
    if node.environment.admin_password and await accounts.needs_setup():
        try:
            password = convert(node.environment.admin_password, Password)
        except ValidationError:
            raise SetupError("LOBSTER_ADMIN_PASSWORD must have 8 to 1024 characters.") from None
        with suppress(Conflict):  # another node was quicker
            await accounts.set_up(accounts.setup_token, "admin", password)
    return await accounts.needs_setup()
