"""Model calls that Lobster makes for itself, such as for a summary. They offer no tools, and are on record too."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple
from uuid import uuid4

from msgspec.structs import replace

from app.log.change import Change
from app.log.requests import Requests
from app.log.stream import Stream
from app.models.endpoint import Endpoint
from app.models.gateway import Gateway
from app.runtime.attempt import Attempt
from app.runtime.routing import Routing
from domain.configuration import Item
from domain.errors import NotFound, RateLimited
from domain.events import Code
from domain.identity.users import User
from domain.models.charges import Payer, Tariff
from domain.models.profiles import Model
from domain.models.requests import Image
from domain.thread.charging import charged
from domain.thread.composition import Request, compose
from domain.thread.drafts import merged
from domain.thread.events import CallStatus, ModelAnswered, Part, Purpose
from domain.thread.history import UserMessage, restarted
from domain.thread.state import Thread
from domain.thread.turns import model_called, tariff_for


class Errands(NamedTuple):
    gateway: Gateway
    requests: Requests
    routing: Routing

    async def ask(
        self,
        stream: Stream[Thread],
        user: Item[User],
        purpose: Purpose,
        model: Item[Model],
        system: str,
        text: str,
        images: Sequence[Image] = (),
    ) -> ModelAnswered:
        """It waits its turn like any call, and `user` pays. A failure is an answer with an `error_code`."""
        endpoint = self.gateway.endpoint(model, system, ())
        pictures = await self.requests.pictures(stream, {image.blob for image in images})
        request = compose(endpoint.envelope, restarted([UserMessage(text, tuple(images))]), pictures)
        try:
            with closing(self.routing.queues.of(model).join(user.id)) as ticket:
                await ticket.wait()
                return await self._call(stream, user, purpose, model, endpoint, request)
        except RateLimited as refusal:  # nothing was sent, so nothing is on record
            code, why = Code(refusal.code), refusal.message
            return ModelAnswered(uuid4(), 0, CallStatus.ERROR, spoke=False, error_code=code, error_message=why)

    async def _call(
        self,
        stream: Stream[Thread],
        user: Item[User],
        purpose: Purpose,
        model: Item[Model],
        endpoint: Endpoint,
        request: Request,
    ) -> ModelAnswered:
        call_id = uuid4()

        def record_call(change: Change[Thread]) -> tuple[int, Tariff]:
            if (thread := change.state) is None or stream.erased:
                raise NotFound("thread")
            self.requests.store_head(change, endpoint.envelope)
            payer = Payer(user.id, user.value.department_id, thread.agent_id)
            tariff = tariff_for(payer, model, request, thread, change.at)
            change.add(model_called(call_id, thread.run.id if thread.run else None, request, purpose, tariff))
            return change.version, tariff

        version, tariff = await stream.change(record_call)
        attempt = Attempt(model, endpoint, self.routing.breakers, tariff)
        answer = charged(ModelAnswered(call_id, version, CallStatus.CANCELLED, spoke=False, purpose=purpose), tariff)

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
