"""Helpers for a node that runs inside the test's own event loop."""

from uuid import uuid4

from domain.identity.users import User
from domain.models.profiles import Model
from domain.thread.events import ThreadCreated


async def new_user(node):
    return await node.catalogue.create(uuid4(), User(uuid4().hex), None)


async def new_model(node, model):
    return await node.catalogue.create(uuid4(), Model(uuid4().hex, "openai", model.url, "scripted"), None)


async def new_thread(node, owner_id=None, title=""):
    stream = node.threads.handle(uuid4())
    await stream.change(lambda change: change.add(ThreadCreated(owner_id or uuid4(), None, title)))
    return stream
