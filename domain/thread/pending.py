"""Pending requests: tool calls that wait for a person's answer or approval."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import NAMESPACE_OID, UUID, uuid5

from msgspec import Struct

from domain.errors import Conflict, Forbidden, Invalid
from domain.events import Code, Event
from domain.thread import effects
from domain.thread import events as e
from domain.thread.state import Thread, Turn

Decision = Literal["answer", "approve", "reject"]
_RESOLUTIONS = {"answer": e.Resolution.ANSWERED, "approve": e.Resolution.APPROVED, "reject": e.Resolution.REJECTED}


class OpenRequests(Struct, frozen=True):
    """Ends the run until a person has resolved them all."""

    requests: Sequence[e.RequestOpened]

    def decide(self, thread: Thread) -> list[Event]:
        assert thread.run
        return [*self.requests, e.RunEnded(thread.run.id, e.ExitReason.PENDING)]


def approver_key(role: str) -> UUID:
    return uuid5(NAMESPACE_OID, role)


class ResolveRequest(Struct, frozen=True):
    """Resolving the last open request starts a run, in which the results answer the original calls."""

    request_id: UUID
    decision: Decision
    text: str
    now: datetime
    start: e.RunStarted
    signed_in_with: Code | None = None
    approver_roles: frozenset[str] = frozenset()
    """The roles of the person who decides, if that is not the owner. The owner's roles never count."""

    def decide(self, thread: Thread) -> list[Event]:
        still_open = thread.turn.open_requests
        request = next((one for one in still_open if one.call_id == self.request_id), None)
        if request is None or (request.expires_at and request.expires_at <= self.now):
            raise Conflict("request.closed", "This request is no longer open.")
        if self.decision != "reject" and (self.decision == "answer") != (request.kind == "question"):
            raise Invalid("request.wrong_decision", "A question is answered, and an approval is approved or rejected.")
        if request.approver_key and self.decision == "approve" and request.approver_role not in self.approver_roles:
            why = f"Someone else, with the role “{request.approver_role}”, must approve this."
            raise Forbidden("request.not_approver", why)
        if self.decision == "answer" and not self.text.strip():
            raise Invalid("request.empty_answer", "The answer is empty.")
        closed = e.RequestClosed(request.call_id, _RESOLUTIONS[self.decision], self.text, self.signed_in_with)
        return [closed] if len(still_open) > 1 else [closed, self.start]


class ExpireRequests(Struct, frozen=True):
    """The turn cannot go on without the expired request, so the others close too. No run starts."""

    now: datetime

    def decide(self, thread: Thread) -> list[Event]:
        if any(request.expires_at and request.expires_at <= self.now for request in thread.turn.open_requests):
            return abandon(thread, "nobody answered in time", e.Resolution.EXPIRED)
        return []


def abandon(thread: Thread, why: str, resolution: e.Resolution = e.Resolution.WITHDRAWN) -> list[Event]:
    """Closes the open requests and gives each waiting call a result. Answers that were given still count."""
    turn, no_effect = thread.turn, f"This call had no effect: {why}."
    unknown = {result.call_id: result for result in effects.unknown_results(turn)}
    return [
        *(e.RequestClosed(request.call_id, resolution) for request in turn.open_requests),
        *(
            unknown.get(call.id)
            or decided_result(turn, call)
            or e.ToolAnswered(call.id, None, e.ToolStatus.ERROR, no_effect)
            for call in turn.unanswered
        ),
    ]


def decided_result(turn: Turn, call: e.ToolCall) -> e.ToolAnswered | None:
    """The result of a call that a person's decision settles, so that it does not run."""
    request, closed = turn.request_of(call.id), turn.resolution_of(call.id)
    if request is None or closed is None or (request.guards_call and closed.resolution is e.Resolution.APPROVED):
        return None
    if closed.resolution is e.Resolution.ANSWERED:
        return e.ToolAnswered(call.id, request.tool, e.ToolStatus.OK, closed.text)
    remark = f" They said: {closed.text}" if closed.text.strip() else ""
    if closed.resolution is e.Resolution.APPROVED:
        return e.ToolAnswered(call.id, request.tool, e.ToolStatus.OK, f"The person approved.{remark}")
    return e.ToolAnswered(call.id, request.tool, e.ToolStatus.ERROR, f"The person declined. Do not do it.{remark}")


def was_refused_confirmation(turn: Turn) -> bool:
    """Then the changes that the model asked for in the same breath are not made."""
    asked = {request.call_id for request in turn.requests if request.kind == "approval" and not request.guards_call}
    return any(closed.call_id in asked and closed.resolution is e.Resolution.REJECTED for closed in turn.resolutions)
