"""The one path by which a model's tool call becomes a result."""

import asyncio
from collections.abc import Sequence
from itertools import takewhile
from uuid import UUID

import structlog
from msgspec import ValidationError, convert, json

from app.log.configuration import Catalogue
from app.rates import Rate
from app.tools.tool import Context, Result, Risk, Tool
from domain.errors import Invalid, Refusal
from domain.thread.events import ToolAnswered, ToolCall, ToolStatus
from domain.thread.turns import RecordToolResult

_TIMEOUT_S = 60
_FLAWS = {
    "malformed": "The arguments were not a JSON object, so the call was not run.",
    "cut": "The reply reached its output limit in the middle of this call, so it was not run. Send less at once.",
}

log = structlog.get_logger()


class Dispatcher:
    def __init__(self, catalogue: Catalogue, tools: Sequence[type[Tool]]) -> None:
        self.specs = tuple(tool.spec() for tool in tools)
        self._catalogue = catalogue
        self._tools: dict[str, type[Tool]] = {tool.tool_name: tool for tool in tools}
        self._rate = Rate("tool.rate_limited", "This tool may be called {limit} times a minute. Do without it for now.")

    async def run_next(self, run_id: UUID, context: Context) -> list[RecordToolResult]:
        """Runs the next call, or the next calls side by side if they only read."""
        waiting = context.thread.unanswered
        calls = list(takewhile(self._only_reads, waiting)) or [waiting[0]]
        if len(calls) == 1:
            return [await self._answer(run_id, calls[0], context)]
        return await asyncio.gather(*(self._answer(run_id, call, context) for call in calls))

    def _only_reads(self, call: ToolCall) -> bool:
        return call.name in self._tools and self._tools[call.name].risk is Risk.READ

    async def _answer(self, run_id: UUID, call: ToolCall, context: Context) -> RecordToolResult:
        tool, status = self._tools.get(call.name), ToolStatus.ERROR
        try:
            result, status = await self._run(tool, call, context), ToolStatus.OK
        except Refusal as refusal:
            result = Result(refusal.message)
        except TimeoutError:
            result = Result(f"The tool did not finish within {_TIMEOUT_S} seconds.")
        except Exception:
            log.exception("tool.failed", tool=tool and tool.tool_name)
            result = Result("The tool failed because of a fault in the server.")
        answer = ToolAnswered(call.id, tool.tool_name if tool else None, status, result.text)
        return RecordToolResult(run_id, answer, result.effect)

    async def _run(self, tool: type[Tool] | None, call: ToolCall, context: Context) -> Result:
        if tool is None:
            raise Invalid("tool.unknown", f"There is no such tool. The tools are: {', '.join(self._tools)}.")
        if call.flaw:
            raise Invalid("tool.unparsable", _FLAWS[call.flaw])
        try:
            # Models write null for an argument that they leave out, and quote numbers.
            given = {name: value for name, value in json.decode(call.arguments).items() if value is not None}
            arguments = convert(given, tool, strict=False)
        except ValidationError as error:
            raise Invalid("tool.bad_arguments", f"The arguments are wrong: {error}") from None
        settings = self._catalogue.settings
        limit = {
            Risk.READ: settings.max_read_tool_calls_per_minute,
            Risk.WRITE: settings.max_write_tool_calls_per_minute,
        }[tool.risk]
        self._rate.use((context.thread.owner_id, tool.tool_name), limit)
        async with asyncio.timeout(_TIMEOUT_S):
            return await arguments.run(context)
