"""Takes a client's conversation into a thread, and starts the run that answers it."""

from collections.abc import Sequence
from functools import partial
from uuid import UUID, uuid4

from app.api.http.call import Call
from app.api.threads.threads import command
from app.log.change import Change
from app.log.pages import PAGE
from app.log.stream import Stream
from app.runtime.chat import Say
from app.runtime.runner import Started
from app.runtime.steps import apply
from domain.standard.conversation import Conversation, FollowClient, ImportMessages, Said
from domain.thread.access import owned
from domain.thread.events import ThreadCreated
from domain.thread.state import Thread


async def create(call: Call, stream: Stream[Thread], agent_id: UUID | None) -> None:
    """Does nothing if another request was quicker."""

    def decide(change: Change[Thread]) -> None:
        if not change.version:
            change.add(ThreadCreated(call.user.id, None, agent_id=agent_id))

    await stream.change(decide, call.user.id)


async def import_earlier(call: Call, stream: Stream[Thread], earlier: Sequence[Said]) -> None:
    """For a thread that has no messages. If another request adds some meanwhile, the rest is left out."""
    messages = [(uuid4(), said, await _upload(call, stream, said)) for said in earlier]
    own = {id for id, _, _ in messages}

    def decide(start: int, change: Change[Thread]) -> None:
        latest = next(iter(owned(change.state, call.user.id).prompts), None)
        if latest is None or latest.message.message_id in own:
            apply(ImportMessages(messages[start : start + PAGE], change.version), change)

    for start in range(0, len(messages), PAGE):
        await stream.change(partial(decide, start), call.user.id)


async def send(
    call: Call, stream: Stream[Thread], agent_id: UUID | None, conversation: Conversation, key: str
) -> Started:
    """A key that the thread has seen gives its run again, and changes nothing."""
    thread = owned(stream.state, call.user.id)
    if key in thread.sends:
        return Started(thread.sends[key])
    if (follow := FollowClient(agent_id, conversation.instructions)).decide(thread):
        await command(call, stream, follow)
    file_ids = await _upload(call, stream, conversation.latest)
    return await call.node.chat.send(stream, call.user, Say(conversation.latest.text, file_ids, key))


async def _upload(call: Call, stream: Stream[Thread], said: Said) -> list[UUID]:
    uploads = [await call.node.uploads.add(stream, call.user, file.name, file.content()) for file in said.files]
    return [upload.file_id for upload, _ in uploads]
