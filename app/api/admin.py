"""What administrators manage. No route here shows a conversation."""

from typing import Annotated
from uuid import UUID

from litestar import Router, post
from msgspec import Meta, Struct

from app.api import models, people, transfer
from app.api.call import ADMIN, Call, needs
from app.api.configuration import Resource
from domain.models import Model
from domain.permissions import Permission
from domain.settings import Settings


class ErasureOrder(Struct, forbid_unknown_fields=True):
    reason: Annotated[str, Meta(min_length=1, max_length=2000)]


@post("/threads/{thread_id:uuid}/erase", status_code=204, opt=needs(Permission.THREAD_ERASE))
async def erase_thread(request: Call, thread_id: UUID, data: ErasureOrder) -> None:
    """Destroy a thread's key, and so its content. This cannot be undone."""
    await request.node.erasure.erase_thread(thread_id, request.user.id, data.reason)


router = Router(
    "/admin",
    route_handlers=[
        Resource(Model).router("/models"),
        models.router,
        Resource(Settings).router("/settings"),
        people.router,
        transfer.router,
        erase_thread,
    ],
    opt=ADMIN,
    tags=["Administration"],
)
