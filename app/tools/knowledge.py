"""The tool that searches knowledge bases."""

from typing import Annotated

from msgspec import Meta

from app.tools.tool import Context, Result, tool
from domain.thread.events import Risk

_PASSAGES = 6
_HOW_TO_CITE = "After each statement that rests on a passage, copy that passage's mark, with its brackets."


@tool("knowledge", Risk.READ, "Search knowledge bases", "检索知识库")
async def search_knowledge(
    context: Context, query: Annotated[str, Meta(description="A question, or its key words")]
) -> Result:
    """Search the organisation's and this person's documents. Gives passages, each with a mark to cite it by."""
    setup = context.setup
    findings = await context.services.knowledge.find(setup.user.id, query, _PASSAGES, setup.agent)
    if not findings.items:
        return Result("Nothing was found. Try other words, or the other language.")
    blocks = [f"[kb:{one.mark}] {one.passage.title(one.document.name)}\n{one.passage.text}" for one in findings.items]
    while len(text := "\n\n".join([_HOW_TO_CITE, *blocks]).encode()) > context.room and len(blocks) > 1:
        blocks.pop()
    return Result(text.decode())
