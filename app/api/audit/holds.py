"""Legal holds, which auditors place and release."""

from typing import Annotated, Literal
from uuid import UUID

from litestar import delete, post
from msgspec import Meta, Struct

from app.api.http.call import Call, needs
from app.api.records import Content, Listing
from domain.errors import NotFound
from domain.identity.permissions import Permission
from projections import holds, records

_HOLDING = needs(Permission.AUDIT_HOLD)


class NewHold(Struct, forbid_unknown_fields=True):
    subject: Literal["thread", "person"]
    subject_id: UUID
    reason: Annotated[str, Meta(min_length=1, max_length=2000)]


class PlacedHold(Struct):
    id: UUID


@post("/holds", opt=_HOLDING)
async def place_hold(request: Call, data: NewHold) -> PlacedHold:
    """Block all erasure of a thread, or of all that a person owns now and later, until the hold is released."""
    erasure = request.node.erasure
    owner_id = await erasure.inventory.owner_of(data.subject, data.subject_id)
    hold_id = await erasure.custodian.place_hold(data.subject, data.subject_id, owner_id, data.reason, request.user.id)
    return PlacedHold(hold_id)


@delete("/holds/{hold_id:uuid}", opt=_HOLDING)
async def release_hold(request: Call, hold_id: UUID) -> None:
    """It stays in the list, as released. Asking again is harmless."""
    if not (owner_id := await holds.owner_of(await request.node.views.settled(), hold_id)):
        raise NotFound("hold")
    await request.node.erasure.custodian.release_hold(hold_id, owner_id, request.user.id)


routes = [
    place_hold,
    release_hold,
    *Listing("holds", records.HOLDS, Content("stream_id", {"reason": str})).routes("/holds"),
]
