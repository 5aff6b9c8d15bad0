"""Commands that record the steps of a run. A turn is one model call and the tool calls that it asks for."""

from collections.abc import Callable, Sequence
from datetime import datetime
from uuid import UUID

from msgspec import Struct

from domain.configuration import Item
from domain.errors import RateLimited, Refusal
from domain.events import Code, Event
from domain.models.charges import Payer, Tariff
from domain.models.profiles import Model
from domain.models.requests import Fresh, blobs_in
from domain.models.tokens import USUAL_DENSITY
from domain.thread import events as e
from domain.thread.composition import Request
from domain.thread.drafts import Piece
from domain.thread.guards import unbacked_claim
from domain.thread.runs import EndRun
from domain.thread.state import Command, Thread


def tariff_for(payer: Payer, model: Item[Model], request: Request, thread: Thread, now: datetime) -> Tariff:
    density = thread.fit.density if thread.fit.model == e.Version(model.id, model.version) else USUAL_DENSITY
    return Tariff(payer, model.id, now.astimezone().date(), model.value.prices, round(request.weight() * density))


def model_called(
    call_id: UUID, run_id: UUID | None, request: Request, purpose: e.Purpose, tariff: Tariff | None = None
) -> e.ModelCalled:
    envelope, conversation = request.envelope, request.conversation
    fresh = [segment.text for segment in request.segments if isinstance(segment, Fresh) and "\0" in segment.text]
    return e.ModelCalled(
        call_id,
        run_id,
        envelope.model_id,
        envelope.model_version,
        conversation_start=len(envelope.head),
        conversation_size=len(conversation.data),
        conversation_digest=conversation.digest,
        digest=request.digest(),
        segments=request.segments,
        purpose=purpose,
        image_blobs=tuple(blob for text in fresh for blob in blobs_in(text.encode())),
        weight=request.weight(),
        tariff=tariff,
    )


class RecordAnswer(Struct, frozen=True):
    """The run goes on if the model asked for tools, or if a call failed with nothing shown and has a remedy."""

    answer: e.ModelAnswered

    def decide(self, thread: Thread) -> list[Event]:
        assert thread.run
        answer = self.answer
        if answer.tool_calls or (answer.remedy and not answer.spoke):
            return [answer]
        reason = e.ExitReason.ERROR if answer.error_code else e.ExitReason.NORMAL
        ended = e.RunEnded(thread.run.id, reason, answer.error_code, answer.error_message)
        return [answer, *unbacked_claim(thread, answer.unmasked()[0]), ended]


class RecordToolResult(Struct, frozen=True):
    """The tool's effect is in the same append as its result, so it happens exactly once."""

    result: e.ToolAnswered
    effect: Command | None = None

    def decide(self, thread: Thread) -> list[Event]:
        return [*(self.effect.decide(thread) if self.effect else ()), self.result]


class Add(Struct, frozen=True):
    """For an event that needs no decision."""

    event: Event

    def decide(self, thread: Thread) -> list[Event]:
        return [self.event]


class WithdrawMemories(Struct, frozen=True):
    is_current: Callable[[UUID, int], bool]

    def decide(self, thread: Thread) -> list[Event]:
        gone = tuple(memory for memory in thread.context.memories if not self.is_current(memory.id, memory.version))
        return [e.MemoriesWithdrawn(gone)] if gone else []


def end_run_for(refusal: Refusal, draft: Sequence[Piece] = ()) -> EndRun:
    reason = e.ExitReason.LIMIT_REACHED if isinstance(refusal, RateLimited) else e.ExitReason.ERROR
    return EndRun(reason, draft, Code(refusal.code), refusal.message)


def wants_model(thread: Thread) -> bool:
    return bool(thread.run and not thread.run.call and not thread.turn.unanswered)
