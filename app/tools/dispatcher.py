"""The one path by which a model's tool call becomes a result: permission, approval, rate, timeout and record."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import takewhile
from typing import Any

import structlog
from msgspec import json, structs

from app.log.change import Change
from app.log.configuration import Catalogue
from app.rates import Rate
from app.runtime.steps import Step, apply
from app.tools.registry import Registry
from app.tools.tool import Context, Question, Result, Tool
from domain.errors import Forbidden, Invalid, Refusal
from domain.thread import pending
from domain.thread.events import RequestOpened, Risk, ToolAnswered, ToolCall, ToolStatus
from domain.thread.state import Thread
from domain.thread.turns import Add, RecordToolResult

_FLAWS = {
    "malformed": "The arguments were not a JSON object, so the call was not run.",
    "cut": "The reply reached its output limit in the middle of this call, so it was not run. Send less at once.",
}

log = structlog.get_logger()


class Dispatcher:
    def __init__(self, catalogue: Catalogue, registry: Registry) -> None:
        self._catalogue = catalogue
        self._registry = registry
        self._rate = Rate("tool.rate_limited", "This tool may be called {limit} times a minute. Do without it for now.")

    async def run_next(self, context: Context) -> list[Step]:
        """Calls run in order, those that only read side by side, until one has to wait for a person."""
        waiting = context.thread.turn.unanswered
        if self._waits(waiting[0], context):
            requests = [await self._request(call, context) for call in waiting if self._waits(call, context)]
            return [partial(apply, pending.OpenRequests(requests))]
        calls = list(takewhile(lambda call: self._only_reads(call, context), waiting)) or [waiting[0]]
        if len(calls) == 1:
            return [await self._answer(calls[0], context)]
        return await asyncio.gather(*(self._answer(call, context) for call in calls))

    def _only_reads(self, call: ToolCall, context: Context) -> bool:
        tool = context.setup.tools.get(call.name)
        return tool is not None and tool.risk is Risk.READ and not self._waits(call, context)

    def _waits(self, call: ToolCall, context: Context) -> bool:
        """Nobody is asked about a call that would be refused anyway."""
        tool = context.setup.tools.get(call.name)
        if tool is None or not (tool.asks or self._registry.needs_approval(tool)):
            return False
        try:
            self._checked(call, context)
        except Refusal:
            return False
        return context.thread.turn.resolution_of(call.id) is None

    def _checked(self, call: ToolCall, context: Context) -> tuple[Tool, dict[str, Any]]:
        tool = context.setup.tools.get(call.name)
        if call.flaw:
            raise Invalid("tool.unparsable", _FLAWS[call.flaw])
        if tool is None:
            raise Invalid("tool.unknown", f"There is no such tool. The tools are: {', '.join(context.setup.tools)}.")
        if not self._registry.policy(tool).enabled:
            raise Forbidden("tool.disabled", "An administrator has switched this tool off.")
        if tool.risk is not Risk.READ and pending.was_refused_confirmation(context.thread.turn):
            raise Forbidden("tool.not_confirmed", "This call was not run, because the person declined.")
        return tool, tool.parse(json.decode(call.arguments))

    async def _request(self, call: ToolCall, context: Context) -> RequestOpened:
        tool, arguments = self._checked(call, context)
        question = await tool.run(context, **arguments) if tool.asks else Question("approval", "")
        assert isinstance(question, Question)
        expiry_s = self._catalogue.settings.pending_request_expiry_s
        exact = question.kind == "approval"
        return RequestOpened(
            call.id,
            context.thread.owner_id,
            question.kind,
            tool.name,
            guards_call=not tool.asks,
            expires_at=datetime.now(UTC) + timedelta(seconds=expiry_s) if expiry_s else None,
            prompt=question.prompt if exact else context.mask.prose(question.prompt),
            choices=tuple(map(context.mask.prose, question.choices)),
            arguments=call.arguments if exact else "{}",
        )

    async def _answer(self, call: ToolCall, context: Context) -> Step:
        if decided := pending.decided_result(context.thread.turn, call):
            return partial(apply, Add(structs.replace(decided, max_bytes=context.room)))
        answer = partial(_answered, call, context)
        try:
            return partial(_record, answer, await self._run(call, context))
        except Refusal as refusal:
            why = refusal.message
        except TimeoutError:
            why = "The tool did not finish in time."
        except Exception:
            log.exception("tool.failed", call_id=call.id)
            why = "The tool failed because of a fault in the server."
        return partial(apply, Add(answer(ToolStatus.ERROR, Result(why))))

    async def _run(self, call: ToolCall, context: Context) -> Result:
        tool, arguments = self._checked(call, context)
        limit = getattr(self._catalogue.settings, f"max_{tool.risk}_tool_calls_per_minute")
        self._rate.use((context.thread.owner_id, tool.name), limit)
        async with asyncio.timeout(self._registry.policy(tool).timeout_ms / 1000):
            result = await tool.run(context, **arguments)
        assert isinstance(result, Result)
        return result


def _record(answer: Callable[[ToolStatus, Result], ToolAnswered], result: Result, change: Change[Thread]) -> None:
    """An effect may still be refused, if things changed while the tool ran."""
    try:
        if result.elsewhere:
            result.elsewhere(change)
        apply(RecordToolResult(answer(ToolStatus.OK, result), result.effect), change)
    except Refusal as refusal:
        change.add(answer(ToolStatus.ERROR, Result(refusal.message)))


def _answered(call: ToolCall, context: Context, status: ToolStatus, result: Result) -> ToolAnswered:
    tool, masked = context.setup.tools.get(call.name), context.mask.data(result.text)
    return ToolAnswered(
        call.id,
        tool.name if tool else None,
        status,
        result.text,
        masked_text=None if masked == result.text else masked,
        risk=tool.risk if tool and not tool.asks else None,
        max_bytes=context.room,
        images=result.images,
        memories=result.memories,
    )
