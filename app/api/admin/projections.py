"""Tells an administrator whether the views keep up with the log."""

import asyncio

from litestar import get
from msgspec import Struct

from app.api.http.call import ADMIN, Call
from app.api.http.router import Router
from app.views.projector import Projector
from projections.tables import Page

_PATIENCE_S = 2


class ProjectionStatus(Struct):
    name: str
    position: int
    head: int
    """The log's last position when this was asked."""
    failure: str | None
    """The type of the error that stops it. The server's log has the rest."""


@get("/projections", opt=ADMIN)
async def list_projections(request: Call) -> Page[ProjectionStatus]:
    """Each is given two seconds to catch up first."""
    return Page(list(await asyncio.gather(*map(_status, request.node.projectors))))


async def _status(projector: Projector) -> ProjectionStatus:
    failure, (_, head) = None, await projector.progress()
    try:
        await asyncio.wait_for(projector.catch_up(), _PATIENCE_S)
    except TimeoutError:
        pass
    except Exception as error:  # its message could quote content
        failure = type(error).__name__
    position, _ = await projector.progress()
    return ProjectionStatus(projector.name, min(position, head), head, failure)


router = Router("/admin", route_handlers=[list_projections], tags=["Administration"])
