"""The tool that searches the web."""

from typing import Annotated

from msgspec import Meta

from app.tools.tool import Context, Result, tool
from domain.errors import Invalid
from domain.thread.events import Risk

_EXCERPT_CHARACTERS = 800


@tool("web", Risk.READ, "Search the web", "搜索网页")
async def web_search(context: Context, query: Annotated[str, Meta(min_length=1, max_length=400)]) -> Result:
    """Search the public web, and cite the addresses that you use. The query leaves the organisation: put nothing
    private in it."""
    if context.mask.data(query) != query:
        raise Invalid("web_search.blocked", "That query holds a term that may not be sent out.")
    hits = await context.services.web.search(query)
    shown = ("\n".join(map(_line, (hit.title, hit.url, hit.content))).strip() for hit in hits)
    return Result("\n\n".join(shown) or "Nothing was found.")


def _line(text: str | None) -> str:
    return " ".join((text or "")[:_EXCERPT_CHARACTERS].split())
