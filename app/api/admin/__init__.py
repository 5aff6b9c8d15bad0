"""What administrators manage. No route here shows a conversation."""

from app.api.admin import (
    erasure,
    mcp_servers,
    metadata,
    models,
    people,
    projections,
    sandbox,
    tools,
    transfer,
    trials,
    web_search,
)
from app.api.configuration import Resource
from app.api.http.call import ADMIN
from app.api.http.router import Router
from domain.models.profiles import Model
from domain.settings import Settings

_core = Router(
    "/admin",
    route_handlers=[
        Resource(Model).router("/models"),
        models.router,
        Resource(Settings).router("/settings"),
        people.router,
        transfer.router,
        erasure.router,
        metadata.router,
    ],
    opt=ADMIN,
    tags=["Administration"],
)
routers = [
    _core,
    tools.router,
    mcp_servers.router,
    sandbox.router,
    web_search.router,
    projections.router,
    trials.router,
]
