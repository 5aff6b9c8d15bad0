"""Commands that record the steps of a run. A turn is one model call and the tool calls that it asks for."""

from uuid import UUID

from msgspec import Struct

from domain.events import Event
from domain.thread import events as e
from domain.thread.composition import Request
from domain.thread.runs import active
from domain.thread.state import Command, Thread


class CallModel(Struct, frozen=True):
    run_id: UUID
    call_id: UUID
    request: Request

    def decide(self, thread: Thread) -> list[Event]:
        assert not active(thread, self.run_id).call
        assert not thread.unanswered
        envelope, conversation = self.request.envelope, self.request.conversation
        return [
            e.ModelCalled(
                self.call_id,
                self.run_id,
                envelope.model_id,
                envelope.model_version,
                conversation_start=len(envelope.head),
                conversation_size=len(conversation.data),
                conversation_digest=conversation.alone.hexdigest(),
                digest=self.request.digest(),
                segments=self.request.segments,
            )
        ]


class RecordAnswer(Struct, frozen=True):
    """The run goes on if the model asked for tools, or if a failed call is to be tried again."""

    run_id: UUID
    answer: e.ModelAnswered
    retry: bool = False

    def decide(self, thread: Thread) -> list[Event]:
        active(thread, self.run_id)
        answer = self.answer
        if answer.tool_calls or (self.retry and not answer.spoke):
            return [answer]
        reason = e.ExitReason.ERROR if answer.error_code else e.ExitReason.NORMAL
        return [answer, e.RunEnded(self.run_id, reason, answer.error_code, answer.error_message)]


class RecordToolResult(Struct, frozen=True):
    """The tool's effect is in the same append as its result, so it happens exactly once."""

    run_id: UUID
    result: e.ToolAnswered
    effect: Command | None = None

    def decide(self, thread: Thread) -> list[Event]:
        active(thread, self.run_id)
        return [*(self.effect.decide(thread) if self.effect else ()), self.result]


class LimitTurns(Struct, frozen=True):
    max_turns: int

    def decide(self, thread: Thread) -> list[Event]:
        run = thread.run
        if run and run.turns >= self.max_turns and not thread.unanswered:
            return [e.RunEnded(run.id, e.ExitReason.MAX_TURNS)]
        return []


def wants_model(thread: Thread) -> bool:
    return bool(thread.run and not thread.run.call and not thread.unanswered)
