"""The one path by which a model's tool call becomes a result: permission, approval, rate, timeout and record."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain, takewhile
from typing import Any, NamedTuple
from uuid import UUID

import structlog
from cachetools import FIFOCache
from msgspec import json, structs

from app.configuration.catalogue import Catalogue
from app.log.change import Change
from app.rates import QuickRate, Uses
from app.runtime.steps import Step, apply
from app.tools.registry import Registry
from app.tools.sending import Sending
from app.tools.tool import Context, NoAnswer, Question, Result, Tool
from domain.errors import Forbidden, Invalid, Refusal
from domain.thread import effects, pending
from domain.thread.events import RequestOpened, Risk, ToolAnswered, ToolCall, ToolSent, ToolStatus
from domain.thread.state import Thread
from domain.thread.turns import Add, RecordToolResult
from domain.tools.policy import ToolPolicy

_FLAWS = {
    "malformed": "The arguments were not a JSON object, so the call was not run.",
    "cut": "The reply reached its output limit in the middle of this call, so it was not run. Send less at once.",
}
_COUNTED_CALLS = 10_000

log = structlog.get_logger()


class _Job(NamedTuple):
    """A call with the tool that it is meant for, and either its parsed arguments or why it may not run."""

    call: ToolCall
    tool: Tool | None
    policy: ToolPolicy | None = None
    written: str = "{}"
    arguments: dict[str, Any] = {}
    refusal: str = ""

    @property
    def risk(self) -> Risk | None:
        if self.tool is None or self.tool.asks:
            return None
        return Risk.READ if self.tool.outside and self.policy and self.policy.read_only else self.tool.risk


class Dispatcher:
    def __init__(self, catalogue: Catalogue, registry: Registry, uses: Uses) -> None:
        self._catalogue = catalogue
        self._registry = registry
        self._rate = QuickRate(
            uses, "tool.rate_limited", "This tool may be called {limit} times a minute. Do without it for now."
        )
        self._counted = FIFOCache[UUID, None](_COUNTED_CALLS)

    async def run_next(self, context: Context) -> list[Step]:
        """Calls run in order, those that only read side by side, until one has to wait for a person."""
        thread = context.thread
        jobs: Iterator[_Job] = (self._job(call, context) for call in thread.turn.unanswered)  # parsed only if needed
        jobs = chain([first := next(jobs)], jobs)
        if self._waits(first, thread):
            requests = [await self._request(job, context) for job in jobs if self._waits(job, thread)]
            return [partial(apply, pending.OpenRequests(requests))]
        reads = list(takewhile(lambda job: job.risk is Risk.READ and not self._waits(job, thread), jobs))
        if len(reads) < 2:
            return [await self._answer(first, context)]
        return await asyncio.gather(*(self._answer(job, context) for job in reads))

    def answer_at_once(self, context: Context) -> Step | None:
        """The next call's result, if it needs no waiting. Whatever is out of the ordinary is left to `run_next`."""
        thread = context.thread
        job = self._job(thread.turn.unanswered[0], context)
        if not (job.tool and job.tool.at_once) or job.refusal or thread.turn.request_of(job.call.id):
            return None
        if self._waits(job, thread) or self._over_rate(job, context):
            return None
        with suppress(Exception):
            return partial(_record, False, partial(_answered, job, context), job.tool.at_once(context, **job.arguments))
        return None

    def _job(self, call: ToolCall, context: Context) -> _Job:
        tool, written = context.setup.tools.get(call.name), call.arguments
        try:
            if call.flaw:
                raise Invalid("tool.unparsable", _FLAWS[call.flaw])
            if tool is None:
                names = ", ".join(context.setup.tools)
                raise Invalid("tool.unknown", f"There is no such tool. The tools are: {names}.")
            given = json.decode(written)
            if tool.behind and (meant := tool.parse(given))["name"] in tool.behind:
                tool, given = tool.behind[meant["name"]], meant["arguments"]
                written = json.encode(given).decode()
            job = _Job(call, tool, policy := self._registry.policy(tool), written)
            if not policy.enabled:
                raise Forbidden("tool.disabled", "An administrator has switched this tool off.")
            if job.risk is not Risk.READ and pending.was_refused_confirmation(context.thread.turn):
                raise Forbidden("tool.not_confirmed", "This call was not run, because the person declined.")
            return job._replace(arguments=tool.parse(given))
        except Refusal as refusal:
            return _Job(call, tool, refusal=refusal.message)

    def _waits(self, job: _Job, thread: Thread) -> bool:
        """Nobody is asked about a call that would be refused anyway."""
        tool = job.tool
        if tool is None or job.refusal or thread.turn.resolution_of(job.call.id):
            return False
        return tool.asks or tool.name in thread.effects.in_doubt or self._registry.needs_approval(tool, job.arguments)

    async def _request(self, job: _Job, context: Context) -> RequestOpened:
        tool, thread = job.tool, context.thread
        assert tool and job.policy
        question = await tool.run(context, **job.arguments) if tool.asks else Question("approval", tool.about)
        assert isinstance(question, Question)
        expiry_s = self._catalogue.settings.pending_request_expiry_s
        exact, role = question.kind == "approval", None if tool.asks else job.policy.approver_role
        return RequestOpened(
            job.call.id,
            thread.owner_id,
            question.kind,
            tool.name,
            guards_call=not tool.asks,
            expires_at=datetime.now(UTC) + timedelta(seconds=expiry_s) if expiry_s else None,
            prompt=question.prompt if exact else context.mask.prose(question.prompt),
            choices=tuple(map(context.mask.prose, question.choices)),
            arguments=job.written if exact else "{}",
            approver_key=pending.approver_key(role) if role else None,
            approver_role=role or "",
            earlier_calls=effects.earlier_calls(thread.effects, tool.name),
        )

    async def _answer(self, job: _Job, context: Context) -> Step:
        if decided := pending.decided_result(context.thread.turn, job.call):
            return partial(apply, Add(structs.replace(decided, max_bytes=context.room)))
        answer = partial(_answered, job, context)
        if why := job.refusal or self._over_rate(job, context):
            return partial(apply, Add(answer(ToolStatus.ERROR, Result(why))))
        tool, policy = job.tool, job.policy
        assert tool and policy and policy.timeout_ms
        if tool.outside:
            sent = ToolSent(job.call.id, tool.name, policy.read_only, job.written)
            context = context._replace(sending=Sending(context.stream, context.setup.run_id, sent))
        try:
            async with asyncio.timeout(policy.timeout_ms / 1000):
                result = await tool.run(context, **job.arguments)
            assert isinstance(result, Result)
            return partial(_record, context.has_sent, answer, result)
        except Refusal as refusal:
            return partial(apply, Add(answer(ToolStatus.ERROR, Result(refusal.message))))
        except TimeoutError:
            why = "The tool did not finish in time."
        except NoAnswer as silence:
            why = str(silence)
        except Exception:
            log.exception("tool.failed", call_id=job.call.id)
            why = "The tool failed because of a fault in the server."
        if tool.outside and not context.has_sent:
            why += " Nothing was sent."
        elif tool.outside and not policy.read_only:
            return partial(apply, Add(answer(ToolStatus.UNKNOWN, Result(f"{why} {effects.UNKNOWN}"))))
        return partial(apply, Add(answer(ToolStatus.ERROR, Result(why))))

    def _over_rate(self, job: _Job, context: Context) -> str:
        """A call counts once, although the append that answers it may be decided again."""
        assert job.tool
        if job.call.id in self._counted:
            return ""
        limit = getattr(self._catalogue.settings, f"max_{job.risk}_tool_calls_per_minute")
        try:
            self._rate.use(f"{context.thread.owner_id} {job.tool.name}", limit)
        except Refusal as refusal:
            return refusal.message
        self._counted[job.call.id] = None
        return ""


def _record(
    has_sent: bool, answer: Callable[[ToolStatus, Result], ToolAnswered], result: Result, change: Change[Thread]
) -> None:
    """The events of a result may still be refused, if things changed while the tool ran. What it did outside stays."""
    try:
        if result.elsewhere:
            result.elsewhere(change)
        apply(RecordToolResult(answer(ToolStatus.OK, result), result.effect), change)
    except Refusal as refusal:
        if has_sent:
            change.add(answer(ToolStatus.OK, Result(f"{result.text}\n[Not kept here: {refusal.message}]")))
        else:
            change.add(answer(ToolStatus.ERROR, Result(refusal.message)))


def _answered(job: _Job, context: Context, status: ToolStatus, result: Result) -> ToolAnswered:
    masked = context.mask.data(result.text)
    return ToolAnswered(
        job.call.id,
        job.tool.name if job.tool else None,
        status,
        result.text,
        masked_text=None if masked == result.text else masked,
        risk=job.risk,
        max_bytes=context.room,
        images=result.images,
        memories=result.memories,
    )
