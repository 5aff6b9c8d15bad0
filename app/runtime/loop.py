"""The agent loop. Each step acts on an intent that is on record, then appends its outcome and the next intent."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from uuid import UUID, uuid4

from app.content.blobs import Blobs
from app.log.change import Change
from app.log.configuration import Catalogue
from app.log.requests import Requests
from app.log.stream import Stream
from app.models.failures import ModelFailure
from app.models.gateway import Endpoint, Gateway
from app.models.reply import Reply
from app.runtime.draft import Draft
from app.tools.dispatcher import Dispatcher
from app.tools.tool import Context
from domain import prompt
from domain.errors import Refusal
from domain.events import Code
from domain.models import Model, route
from domain.thread.composition import Request, compose
from domain.thread.events import CallStatus, ExitReason, ModelAnswered, text_and_reasoning
from domain.thread.runs import EndRun
from domain.thread.state import Command, Run, Thread
from domain.thread.turns import CallModel, LimitTurns, RecordAnswer, wants_model

_MAX_RETRIES = 1


class Intent(NamedTuple):
    """A model request that is on record, and so may be sent."""

    endpoint: Endpoint
    request: Request


class Agent(NamedTuple):
    catalogue: Catalogue
    requests: Requests
    gateway: Gateway
    dispatcher: Dispatcher
    blobs: Blobs

    async def drive(self, stream: Stream[Thread], run_id: UUID, intent: Intent | None) -> None:
        while (thread := stream.state) and (run := thread.run) and run.id == run_id:
            outcomes: Sequence[Command]
            if intent:
                stream.memo = intent.request
                outcomes = [await self._ask_model(stream, run, intent)]
            else:
                outcomes = await self.dispatcher.run_next(run_id, Context(thread, stream.cipher, self.blobs))
            intent = await stream.change(partial(self.advance, outcomes))

    def advance(self, commands: Sequence[Command], change: Change[Thread]) -> Intent | None:
        """Adds what the commands decide and, if it is then the model's turn, the request for it."""
        for command in commands:
            apply(command, change)
        apply(LimitTurns(self.catalogue.settings.max_turns_per_run), change)
        thread = change.state
        if not (thread and thread.run and wants_model(thread)):
            return None
        try:
            model = route(self.catalogue.all(Model), thread.model_id, self.catalogue.settings.default_model_id)
        except Refusal as refusal:
            apply(EndRun(ExitReason.ERROR, (), Code(refusal.code), refusal.message), change)
            return None
        endpoint = self.gateway.endpoint(model, prompt.SYSTEM, self.dispatcher.specs)
        request = compose(endpoint.envelope, thread.history, change.stream.memo)
        self.requests.store_head(change, endpoint.envelope)
        apply(CallModel(thread.run.id, uuid4(), request), change)
        return Intent(endpoint, request)

    async def _ask_model(self, stream: Stream[Thread], run: Run, intent: Intent) -> RecordAnswer:
        assert run.call
        now = asyncio.get_running_loop().time
        began, reply, draft, failure = now(), Reply(), Draft(stream, run.call), None
        try:
            await self.gateway.call(intent.endpoint, intent.request.body(), reply, draft.add)
        except ModelFailure as error:
            failure = error
        finally:
            draft.add(reply.take_parts(last=True))
            parts = draft.close()
        calls = () if failure else reply.tool_calls()
        if not (failure or calls or text_and_reasoning(parts, reply.thought_aloud)[0].strip()):
            why = "reached its output limit before it answered" if reply.truncated else "sent an empty reply"
            failure = ModelFailure("model.empty_reply", f"The model {why}.")
        answer = ModelAnswered(
            run.call.id,
            run.call.version,
            CallStatus.ERROR if failure else CallStatus.TRUNCATED if reply.truncated else CallStatus.OK,
            spoke=bool(parts or calls),
            usage=reply.usage,
            first_token_ms=round(1000 * (draft.first_text_at - began)) if draft.first_text_at else None,
            duration_ms=round(1000 * (now() - began)),
            thought_aloud=reply.thought_aloud,
            error_code=failure.code if failure else None,
            error_message=failure.told(intent.endpoint.model.api_key) if failure else "",
            parts=parts,
            tool_calls=calls,
            provider_data=reply.provider_data or None,
        )
        return RecordAnswer(run.id, answer, retry=bool(failure and failure.transient) and run.failures < _MAX_RETRIES)


def apply(command: Command, change: Change[Thread]) -> None:
    assert change.state
    change.add(*command.decide(change.state))
