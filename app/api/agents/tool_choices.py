"""The tools that a person can give to an agent of their own."""

from litestar import get
from msgspec import Struct

from app.api.http.call import needs
from app.api.http.router import Router
from app.tools.registry import BUILT_IN
from domain.identity.permissions import Permission
from projections.tables import Page


class ToolChoice(Struct):
    name: str
    title: str
    title_zh: str


@get("/tools")
async def list_tool_choices() -> Page[ToolChoice]:
    """Naming one grants nothing: an agent has only those of them that its user has."""
    return Page([ToolChoice(name, *tool.titles) for name, tool in BUILT_IN.items()])


router = Router("/", route_handlers=[list_tool_choices], opt=needs(Permission.AGENT_CREATE), tags=["Agents"])
