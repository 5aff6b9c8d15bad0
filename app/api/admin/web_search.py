"""Where web searches go."""

from litestar import post
from msgspec import Struct

from app.api.configuration import Resource
from app.api.http.call import Call, needs
from app.api.http.router import Router
from domain.identity.permissions import Permission
from domain.tools.web_search import WebSearch


class SearchTrial(Struct):
    hits: int


@post("/web-search/test", opt=needs(Permission.TOOL_WRITE), status_code=200)
async def test_web_search(request: Call) -> SearchTrial:
    """Searches for “lobster”. A failure is a problem that says why."""
    await request.node.catalogue.refresh()
    return SearchTrial(len(await request.node.web.search("lobster")))


router = Router(
    "/admin", route_handlers=[Resource(WebSearch).router("/web-search"), test_web_search], tags=["Administration"]
)
