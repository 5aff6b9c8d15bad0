"""Two fixed tools that stand in for many, so that requests stay small and their prefix holds."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta, json

from app.tools.tool import Context, Result, Tool, tool
from domain.errors import Invalid
from domain.search.terms import MAX_QUERY_CHARACTERS, terms_of
from domain.thread.events import Risk

_MAX_FOUND = 8


def in_front_of(tools: Mapping[str, Tool]) -> dict[str, Tool]:
    return {find_tools.name: find_tools, call_tool.name: replace(call_tool, behind=tools)}


@tool("mcp", Risk.READ, "Find tools", "查找工具")
async def find_tools(
    context: Context, query: Annotated[str, Meta(description="Keywords", max_length=MAX_QUERY_CHARACTERS)] = ""
) -> Result:
    """Find tools of the organisation's other systems, with their parameters. Then use call_tool."""
    tools = context.setup.tools[call_tool.name].behind.values()
    if found := await asyncio.to_thread(_best, query, tools):
        return Result("\n".join(json.encode(one.spec._asdict()).decode() for one in found))
    return Result("\n".join(["Nothing matches. Search for one of these:", *(one.titles[0] for one in tools)]))


@tool("mcp", Risk.READ, "Call a tool", "调用工具")
async def call_tool(context: Context, name: str, arguments: dict[str, Any] = {}) -> Result:  # noqa: B006
    """Call a tool that find_tools gave you."""
    # The dispatcher passes every other name on.
    raise Invalid("tool.unknown", "There is no such tool. Use a name exactly as find_tools gives it.")


def _best(query: str, tools: Iterable[Tool]) -> list[Tool]:
    """A term counts for more, the fewer tools have it."""
    wanted = terms_of(query)
    matches = [(one, shared) for one in tools if (shared := wanted & terms_of(one.spec.description))]
    holders = Counter(term for _, shared in matches for term in shared)
    matches.sort(key=lambda match: -sum(1 / holders[term] for term in sorted(match[1])))
    return [one for one, _ in matches[:_MAX_FOUND]]
