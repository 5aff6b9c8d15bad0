"""One call to a model, and the event that records its outcome."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from uuid import UUID

from msgspec.structs import replace

from app.models import failures
from app.models.breakers import Breakers
from app.models.endpoint import Endpoint
from app.models.failures import ModelFailure
from app.models.gateway import Gateway
from app.models.reply import Reply
from domain.configuration import Item
from domain.models import routing
from domain.models.charges import Tariff
from domain.models.profiles import Model
from domain.thread.charging import charged
from domain.thread.compaction import OVERFLOW
from domain.thread.events import CallStatus, ModelAnswered, Part, Remedy, ToolCall, text_and_reasoning
from domain.thread.masking import Mask


class Attempt:
    def __init__(
        self, model: Item[Model], endpoint: Endpoint, breakers: Breakers, tariff: Tariff | None, failures: int = 0
    ) -> None:
        """`failures` counts this model's earlier ones, which lengthen the wait before a retry."""
        self._model = model
        self._endpoint = endpoint
        self._breakers = breakers
        self._tariff = tariff
        self._failures = failures
        self.failure: ModelFailure | None = None
        self._reply = Reply()
        self._began = time.monotonic()
        self._first_token_ms: int | None = None

    async def make(self, gateway: Gateway, body: bytes, show: Callable[[list[Part]], None]) -> None:
        def heard(parts: list[Part]) -> None:
            if self._first_token_ms is None:
                self._first_token_ms = self._elapsed_ms()
            show(parts)

        self._breakers.calling(self._model)
        try:
            await gateway.call(self._endpoint, body, self._reply, heard)
        except ModelFailure as failure:
            failure.__context__ = None  # its frames, like those of the traceback, hold the body
            self.failure = failure.with_traceback(None)
        self._breakers.heard(self._model, self.failure)
        show(self._reply.take_parts(last=True))

    def outcome(
        self,
        call_id: UUID,
        called_at: int,
        shown: tuple[Part, ...],
        written: tuple[Part, ...],
        mask: Mask | None = None,
    ) -> ModelAnswered:
        reply = self._reply
        calls = () if self.failure else tuple(_masked(call, mask) for call in reply.tool_calls())
        original, thought_aloud = text_and_reasoning(written, reply.thought_aloud), reply.thought_aloud
        if mask and thought_aloud and shown != written:
            thought_aloud = len(mask.prose(text_and_reasoning(written)[0][:thought_aloud]))
        if not (self.failure or calls or original[0].strip()):
            self.failure = failures.empty(truncated=reply.truncated)
        failure = self.failure
        answer = ModelAnswered(
            call_id,
            called_at,
            CallStatus.ERROR if failure else CallStatus.TRUNCATED if reply.truncated else CallStatus.OK,
            spoke=bool(shown or calls),
            usage=reply.usage,
            first_token_ms=self._first_token_ms,
            duration_ms=self._elapsed_ms(),
            thought_aloud=thought_aloud,
            error_code=failure.code if failure else None,
            error_message=failure.message if failure else "",
            parts=shown,
            tool_calls=calls,
            provider_data=reply.provider_data or None,
            original=None if shown == written or original == text_and_reasoning(shown, thought_aloud) else original,
        )
        if failure:
            answer = self._with_remedy(answer, failure)
        return charged(answer, self._tariff, served=not failure or failure.served)

    def _with_remedy(self, answer: ModelAnswered, failure: ModelFailure) -> ModelAnswered:
        if failure.code == OVERFLOW:
            return replace(answer, remedy=Remedy.COMPACT)
        if failure.blames_request:
            return answer
        if not failure.transient or (failure.retry_after_s or 0) > routing.MAX_WAIT_S:
            return replace(answer, remedy=Remedy.FALL_BACK)
        when = routing.retry_at(datetime.now(UTC), self._failures, failure.retry_after_s)
        return replace(answer, remedy=Remedy.RETRY, retry_at=when)

    def _elapsed_ms(self) -> int:
        return round(1000 * (time.monotonic() - self._began))


def _masked(call: ToolCall, mask: Mask | None) -> ToolCall:
    masked = mask.json(call.arguments) if mask else call.arguments
    return call if masked == call.arguments else replace(call, masked_arguments=masked)
