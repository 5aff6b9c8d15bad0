"""Model calls that Lobster makes for itself, such as for a summary. They offer no tools, and are on record too."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple
from uuid import uuid4

from msgspec.structs import replace

from app.log.change import Change
from app.log.requests import Requests
from app.log.stream import Stream
from app.models.gateway import Gateway
from app.runtime.attempt import Attempt
from domain.configuration import Item
from domain.errors import NotFound
from domain.models import Model
from domain.requests import Image
from domain.thread.composition import compose
from domain.thread.drafts import merged
from domain.thread.events import CallStatus, ModelAnswered, Part, Purpose
from domain.thread.history import UserMessage, restarted
from domain.thread.state import Thread
from domain.thread.turns import model_called


class Errands(NamedTuple):
    gateway: Gateway
    requests: Requests

    async def ask(
        self,
        stream: Stream[Thread],
        purpose: Purpose,
        model: Item[Model],
        system: str,
        text: str,
        images: Sequence[Image] = (),
    ) -> ModelAnswered:
        """A failure is an answer with an `error_code`."""
        endpoint, call_id = self.gateway.endpoint(model, system, ()), uuid4()
        pictures = await self.requests.pictures(stream, {image.blob for image in images})
        request = compose(endpoint.envelope, restarted([UserMessage(text, tuple(images))]), pictures)

        def record_call(change: Change[Thread]) -> int:
            if change.state is None or stream.erased:
                raise NotFound("thread")
            self.requests.store_head(change, endpoint.envelope)
            change.add(model_called(call_id, change.state.run.id if change.state.run else None, request, purpose))
            return change.version

        version, attempt = await stream.change(record_call), Attempt(endpoint)
        answer = ModelAnswered(call_id, version, CallStatus.CANCELLED, spoke=False, purpose=purpose)

        async def record_answer() -> None:
            await stream.change(lambda change: None if stream.erased else change.add(answer))

        try:
            parts: list[Part] = []
            await attempt.make(self.gateway, request.body(), parts.extend)
            outcome = attempt.outcome(call_id, version, merged(parts), merged(parts))
            answer = replace(outcome, spoke=False, tool_calls=(), purpose=purpose)
        finally:  # in a task of its own, so that a cancelled call has an outcome too
            recorded = stream.log.tasks.spawn(record_answer())
        await asyncio.shield(recorded)
        return answer
