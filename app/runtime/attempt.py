"""One call to a model, and the event that records its outcome."""

import time
from collections.abc import Callable
from uuid import UUID

from msgspec.structs import replace

from app.models import failures
from app.models.failures import ModelFailure
from app.models.gateway import Endpoint, Gateway
from app.models.reply import Reply
from domain.masking import Mask
from domain.thread.events import CallStatus, ModelAnswered, Part, ToolCall, text_and_reasoning


class Attempt:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.failure: ModelFailure | None = None
        self._reply = Reply()
        self._began = time.monotonic()
        self._first_token_ms: int | None = None

    async def make(self, gateway: Gateway, body: bytes, show: Callable[[list[Part]], None]) -> None:
        def heard(parts: list[Part]) -> None:
            if self._first_token_ms is None:
                self._first_token_ms = self._elapsed_ms()
            show(parts)

        try:
            await gateway.call(self.endpoint, body, self._reply, heard)
        except ModelFailure as failure:
            self.failure = failure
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
        return ModelAnswered(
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

    def _elapsed_ms(self) -> int:
        return round(1000 * (time.monotonic() - self._began))


def _masked(call: ToolCall, mask: Mask | None) -> ToolCall:
    masked = mask.json(call.arguments) if mask else call.arguments
    return call if masked == call.arguments else replace(call, masked_arguments=masked)
