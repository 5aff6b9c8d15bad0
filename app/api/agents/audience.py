"""The people whom a personal agent is shared with. Its owner must know a user name: there is no list to browse."""

from typing import Annotated
from uuid import UUID

from litestar import get
from litestar.params import Parameter
from msgspec import Struct

from app.api.agents.editing import own_agents
from app.api.http.call import Call, needs
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, sliced, window
from domain.configuration import Item
from domain.errors import Invalid
from domain.identity.permissions import Permission
from domain.identity.users import User
from projections.tables import Page


class Colleague(Struct):
    id: UUID
    username: str
    display_name: str | None


@get("/colleague", opt=needs(Permission.AGENT_SHARE))
async def find_colleague(request: Call, username: Annotated[str, Parameter(min_length=1, max_length=200)]) -> Colleague:
    """The person with that user name, for an agent's `user_ids`."""
    user = await request.node.catalogue.named(User, username)
    if user is None or not user.value.enabled:
        raise Invalid("colleague.unknown", "Nobody has that user name.")
    return _colleague(user)


@get("/{item_id:uuid}/colleagues")
async def list_agent_colleagues(
    request: Call, item_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[Colleague]:
    """The people in the `user_ids` of the caller's own agent."""
    agent = await own_agents.find(request, item_id)
    page = sliced(sorted(agent.value.user_ids), window(limit, cursor))
    users = [await request.node.catalogue.get(User, user_id) for user_id in page.items]
    return Page([_colleague(user) for user in users if user], page.next)


def _colleague(user: Item[User]) -> Colleague:
    return Colleague(user.id, user.value.username, user.value.display_name)
