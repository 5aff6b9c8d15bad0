"""Tells an administrator whether the views keep up with the log, and whether an OIDC provider can be reached."""

import asyncio
from uuid import UUID

from litestar import Router, get, post
from msgspec import Struct

from app.api.http.call import ADMIN, Call, needs
from app.identity import oidc
from app.identity.code_flow import Attempt, open_flow
from app.views.projector import Projector
from domain.errors import Invalid, NotFound, Refusal
from domain.identity.permissions import Permission
from domain.identity.providers import OidcProvider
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


@post("/oidc-providers/{item_id:uuid}/test", opt=needs(Permission.SECURITY_WRITE), status_code=204)
async def test_oidc_provider(request: Call, item_id: UUID) -> None:
    """Read the provider's discovery document, as a sign-in does. Only a sign-in can prove the client's secret."""
    node = request.node
    await node.catalogue.refresh()
    if not (provider := node.catalogue.all(OidcProvider).get(item_id)):
        raise NotFound("provider")
    await node.audit.record(request.user.id, "oidc_provider.tested", item_id)
    try:
        async with open_flow(node.log.keys, provider.value, Attempt.begin(item_id, "", "/")) as flow:
            await oidc.address(provider.value, flow)
    except Refusal as refusal:  # its own status would say that the caller is not signed in
        raise Invalid(refusal.code, refusal.message) from None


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


router = Router("/admin", route_handlers=[list_projections, test_oidc_provider], tags=["Administration"])
