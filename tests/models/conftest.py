from contextlib import closing
from uuid import uuid4

import pytest
from msgspec import convert

from app.models.gateway import Gateway
from app.models.reply import Reply
from domain.configuration import Item
from domain.models.profiles import Model
from domain.models.requests import expanded
from domain.thread.events import text_and_reasoning
from domain.thread.history import AssistantMessage, UserMessage
from tests.models.provider import Provider

GO = (UserMessage("go"),)


@pytest.fixture
def provider():
    with closing(Provider()) as provider:
        yield provider
    assert provider.faults == []


@pytest.fixture
async def gateway():
    gateway = Gateway(lambda _: uuid4())
    yield gateway
    await gateway.close()


@pytest.fixture
def ask(gateway):
    """Calls a profile. The reply gains its `message`, and the `shown` text. All profiles of a test share an id."""
    model_id, versions = uuid4(), iter(range(10_000))

    async def ask(profile, messages=GO, tools=(), system="Be brief."):
        endpoint = gateway.endpoint(Item(model_id, next(versions), convert(profile, Model)), system, tools)
        body = endpoint.envelope.head + endpoint.envelope.encode(messages) + endpoint.envelope.tail
        reply, parts = Reply(), []
        await gateway.call(endpoint, expanded(body, {"picture": b"UE5H"}), reply, parts.extend)
        parts += reply.take_parts(last=True)
        text, reasoning = text_and_reasoning(parts, reply.thought_aloud)
        reply.message = AssistantMessage(model_id, text, reasoning, reply.tool_calls(), reply.provider_data)
        reply.shown = text_and_reasoning(parts)[0]
        return reply

    return ask


@pytest.fixture
def save(server):
    return lambda profile: server.admin.create("/admin/models", **profile)
