"""Outside effects happen at most once.

A call is on record before it is sent. If it then gets no definite answer, its result is unknown, and its tool is in
doubt: it needs approval in this thread until a person has approved it once. An edit or a compaction changes what the
model is sent, and not what happened, so neither touches any of this.
"""

from hashlib import sha256
from uuid import UUID

from msgspec import Struct, json
from msgspec.structs import replace

from domain.events import Code
from domain.thread import events as e
from domain.thread.state import Effects, Thread, Turn

UNKNOWN = (
    "The call was sent, but no answer came, so it may or may not have taken effect. "
    "Check before you repeat it, and tell the person."
)
_KEPT_CALLS = 10
_KEPT_CHARACTERS = 2000


class EarlierCall(Struct, frozen=True):
    """As the card of an approval shows it."""

    id: UUID
    status: e.ToolStatus
    arguments: str
    same_arguments: bool


def unknown_results(turn: Turn) -> list[e.ToolAnswered]:
    """For the calls that were sent, have no answer, and may not be sent again."""
    return [
        e.ToolAnswered(call.id, sent.tool, e.ToolStatus.UNKNOWN, UNKNOWN)
        for call in turn.unanswered
        if (sent := turn.sending_of(call.id)) and not sent.read_only
    ]


def after_result(effects: Effects, turn: Turn, call: e.ToolCall, result: e.ToolAnswered) -> Effects:
    """Remembers the calls that went outside or needed approval, unless they failed for certain."""
    if not (turn.sent or turn.requests):
        return effects
    sent, request = turn.sending_of(call.id), turn.request_of(call.id)
    if not (result.tool and (sent or (request and request.guards_call))) or result.status is e.ToolStatus.ERROR:
        return effects
    arguments = sent.arguments if sent else call.arguments
    past = e.PastCall(call.id, result.tool, result.status, arguments[:_KEPT_CHARACTERS], digest_of(arguments))
    in_doubt = effects.in_doubt | {result.tool} if result.status is e.ToolStatus.UNKNOWN else effects.in_doubt
    return replace(with_call(effects, past), in_doubt=in_doubt)


def with_call(effects: Effects, call: e.PastCall) -> Effects:
    calls = (*earlier_calls(effects, call.tool), call)[-_KEPT_CALLS:]
    return replace(effects, calls=effects.calls.insert(call.tool, calls))


def earlier_calls(effects: Effects, tool: Code) -> tuple[e.PastCall, ...]:
    return effects.calls.get(tool, ())


def earlier_on_card(request: e.RequestOpened) -> list[EarlierCall]:
    digest = request.earlier_calls and digest_of(request.arguments)
    return [EarlierCall(call.id, call.status, call.arguments, call.digest == digest) for call in request.earlier_calls]


def digest_of(arguments: str) -> str:
    """Equal for equal arguments, in whatever order they were written."""
    return sha256(json.encode(json.decode(arguments), order="sorted")).hexdigest()


def inheritance(source: Thread) -> list[e.EffectsInherited]:
    """All that the source did, also after the place of the fork. A call that is still under way counts as unknown."""
    effects, turn = source.effects, source.turn
    calls = {call.id: call for call in turn.unanswered}
    for result in unknown_results(turn):
        effects = after_result(effects, turn, calls[result.call_id], result)
    past = tuple(call for calls_of_tool in effects.calls.values() for call in calls_of_tool)
    return [e.EffectsInherited(tuple(sorted(effects.in_doubt)), past)] if past else []
