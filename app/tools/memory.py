"""Tools for what the agent remembers about a person from one thread to the next."""

from typing import Annotated

from msgspec import Meta

from app.tools.tool import Context, Result, tool
from domain.errors import Invalid
from domain.thread.events import Risk, Version

_FOUND = 10
_LABEL_DIGITS = 8


@tool("memory", Risk.WRITE, "Save memory", "保存记忆")
async def save_memory(context: Context, text: str) -> Result:
    """Remember one lasting fact or preference of this person for later conversations."""
    memories, thread = context.services.memories, context.thread
    memory_id, save = await memories.saving(thread.owner_id, text, thread.id)
    known = (await memories.of(thread.owner_id)).saying(text)
    return Result("Remembered.", elsewhere=save, memories=(Version(memory_id, known.version if known else 1),))


@tool("memory", Risk.READ, "Search memory", "搜索记忆")
async def search_memory(context: Context, query: Annotated[str, Meta(max_length=2000)]) -> Result:
    """Search what you remember about this person. Each memory comes with its id."""
    found = (await context.services.memories.of(context.thread.owner_id)).relevant(query, _FOUND)
    lines = [f"{memory.id.hex[:_LABEL_DIGITS]}: {memory.text}" for memory in found]
    return Result("\n".join(lines) or "Nothing was found.", memories=tuple(Version(m.id, m.version) for m in found))


@tool("memory", Risk.DESTRUCTIVE, "Forget memory", "删除记忆")
async def forget_memory(context: Context, id: Annotated[str, Meta(description="From search_memory")]) -> Result:
    """Forget one memory, when the person asks or it is no longer true."""
    memories, owner_id = context.services.memories, context.thread.owner_id
    found = [memory for memory in (await memories.of(owner_id)).memories if memory.id.hex[:_LABEL_DIGITS] == id.strip()]
    if len(found) != 1:
        raise Invalid("memory.not_found", "No memory has that id. search_memory gives the ids.")
    return Result("Forgotten.", elsewhere=await memories.forgetting(owner_id, found[0].id))
