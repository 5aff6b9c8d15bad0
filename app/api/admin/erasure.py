"""Erasing a thread, a memory or a person, and the rules that erase on schedule."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from litestar import get, post
from msgspec import Meta, Struct

from app.api.configuration import Resource
from app.api.http.call import Call, needs
from app.api.http.paging import shaped
from app.api.http.router import Router
from app.api.records import Listing
from app.erasure.erasure import Preview
from domain.erasure.holdings import MEMORY, THREAD
from domain.erasure.orders import Subject
from domain.erasure.retention import Retention
from domain.errors import NotFound
from domain.identity.permissions import Permission, require
from domain.identity.users import User
from projections import erasures, holdings, records


class ErasureOrder(Struct, forbid_unknown_fields=True):
    reason: Annotated[str, Meta(min_length=1, max_length=2000)]
    """It stays in the audit log, so it should not quote what is erased."""


class ThreadErasureOrder(ErasureOrder):
    forks: bool = False
    memories: bool = False


class ErasedStream(Struct):
    kind: str
    id: UUID
    erased_at: datetime


class Receipt(Struct):
    id: UUID
    subject: Subject
    subject_id: UUID | None
    ordered_by: UUID | None
    ordered_at: datetime
    ended_at: datetime | None
    checkpoint: int | None
    stopped_by: str | None
    erased: list[ErasedStream]


@get("/threads/{thread_id:uuid}/erasure-preview")
async def preview_thread_erasure(request: Call, thread_id: UUID) -> Preview:
    """The forks and memories that derive from the thread, and what is in the way."""
    return await request.node.erasure.preview("thread", thread_id)


@post("/threads/{thread_id:uuid}/erase", status_code=200)
async def erase_thread(request: Call, thread_id: UUID, data: ThreadErasureOrder) -> Receipt:
    """Destroy a thread's key, and so its content. `forks` and `memories` take those too. This cannot be undone."""
    derived = [kind for kind, wanted in ((THREAD, data.forks), (MEMORY, data.memories)) if wanted]
    erasure_id = await request.node.erasure.erase("thread", thread_id, request.user.id, data.reason, derived)
    return await _receipt(request, erasure_id)


@post("/memories/{memory_id:uuid}/erase", status_code=200)
async def erase_memory(request: Call, memory_id: UUID, data: ErasureOrder) -> Receipt:
    """Its text stays in the record of the threads that were sent it, until those are erased."""
    return await _receipt(request, await request.node.erasure.erase("memory", memory_id, request.user.id, data.reason))


@get("/users/{user_id:uuid}/erasure-preview")
async def preview_person_erasure(request: Call, user_id: UUID) -> Preview:
    """All that the person owns, and what is in the way."""
    return await request.node.erasure.preview("person", user_id)


@post("/users/{user_id:uuid}/erase", status_code=200)
async def erase_person(request: Call, user_id: UUID, data: ErasureOrder) -> Receipt:
    """Erase an account and all that it owns. Unless it is removed already, this also needs `user:write`."""
    if await request.node.catalogue.get(User, user_id, fresh=True):
        require(Permission.USER_WRITE, request.permissions)
    return await _receipt(request, await request.node.erasure.erase("person", user_id, request.user.id, data.reason))


@get("/erasures/{erasure_id:uuid}")
async def get_receipt(request: Call, erasure_id: UUID) -> Receipt:
    return await _receipt(request, erasure_id)


async def _receipt(call: Call, erasure_id: UUID) -> Receipt:
    pool = await call.node.views.settled()
    if not (row := await erasures.find(pool, erasure_id)):
        raise NotFound("erasure")
    return shaped(
        Receipt, row, erased=[shaped(ErasedStream, one) for one in await holdings.erased_by(pool, erasure_id)]
    )


router = Router(
    "/",
    route_handlers=[
        preview_thread_erasure,
        erase_thread,
        erase_memory,
        preview_person_erasure,
        erase_person,
        get_receipt,
        *Listing("receipts", records.ERASURES, audited=False).routes("/erasures"),
        Resource(Retention).router("/retention"),
    ],
    opt=needs(Permission.THREAD_ERASE),
)
