"""What agents remember about the caller."""

from datetime import datetime
from uuid import UUID

from litestar import delete, get, patch, post
from msgspec import Struct

from app.api.http.call import USER, Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, window
from app.api.http.router import Router
from domain.memory.memories import Memory
from projections.tables import Page


class MemoryText(Struct, forbid_unknown_fields=True):
    text: str


class ShownMemory(Struct):
    id: UUID
    text: str
    thread_id: UUID | None
    updated_at: datetime


@get("/memories")
async def list_memories(request: Call, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None) -> Page[ShownMemory]:
    """The caller's memories, the newest first."""
    before = window(limit, cursor).before
    rest = [(rank, memory) for rank, memory in await request.node.memories.ranked(request.user.id) if rank < before]
    return Page([_shown(memory) for _, memory in rest[:limit]], str(rest[limit - 1][0]) if rest[limit:] else None)


@post("/memories")
async def add_memory(request: Call, data: MemoryText) -> ShownMemory:
    """If the text is remembered already, the reply is that memory."""
    return _shown(await request.node.memories.add(request.user.id, data.text))


@patch("/memories/{memory_id:uuid}")
async def edit_memory(request: Call, memory_id: UUID, data: MemoryText) -> ShownMemory:
    return _shown(await request.node.memories.edit(request.user.id, memory_id, data.text))


@delete("/memories/{memory_id:uuid}")
async def forget_memory(request: Call, memory_id: UUID) -> None:
    """It is never recalled again. It stays on record until it is erased."""
    await request.node.memories.forget(request.user.id, memory_id)


def _shown(memory: Memory) -> ShownMemory:
    return ShownMemory(memory.id, memory.text, memory.thread_id, memory.updated_at)


router = Router(
    "/", route_handlers=[list_memories, add_memory, edit_memory, forget_memory], opt=USER, tags=["Memories"]
)
