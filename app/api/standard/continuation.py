"""Finds the thread that a stateless client's conversation continues.

A run is started with its conversation's digest as the idempotency key, which is sealed like any text. So there is
no index of conversations to keep, and none to erase.
"""

from app.api.http.call import Call
from app.log.stream import Stream
from domain.standard.completions import Completion
from domain.standard.conversation import Conversation
from domain.thread.events import ExitReason, RunStarted
from domain.thread.frames import Place, frames_after
from domain.thread.state import Thread
from projections import runs

_SEARCHED = (10, 500)
"""How many of the caller's latest threads are looked at: first, and if need be."""


async def continued_thread(call: Call, conversation: Conversation) -> Stream[Thread] | None:
    """The idle thread whose latest exchange is the one before this conversation's last message."""
    if conversation.previous_key is None:
        return None
    node, pool = call.node, await call.node.views.settled()
    for start, end in zip((0, *_SEARCHED), _SEARCHED, strict=False):
        pointers = await runs.latest_prompted(pool, call.user.id, start, end - start)
        for (thread_id, version), stored in (await node.log.pick(pointers)).items():
            event = stored.record.event
            if isinstance(event, RunStarted) and event.idempotency_key == conversation.previous_key:
                stream = await node.threads.fresh(thread_id)
                if await _ends_in(stream, version, conversation.earlier[-1].text):
                    return stream
    return None


async def _ends_in(stream: Stream[Thread], run_version: int, reply: str) -> bool:
    thread = stream.state
    latest = next(iter(thread.prompts), None) if thread else None
    if not thread or thread.deleted or thread.run or not latest or latest.after_version != run_version - 1:
        return False
    completion = Completion()
    records = [record async for page in stream.log.read(stream.id, run_version, stream.head.version) for record in page]
    completion.deltas(frames_after(Place(run_version), records))
    shown = completion.message["content"].strip()
    if completion.outcome.exit_reason is ExitReason.CANCELLED:  # a client that hung up missed the last words
        return shown.startswith(reply.strip())
    return shown == reply.strip()
