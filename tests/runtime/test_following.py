from uuid import uuid4

from app.log.follow import Follower
from domain.thread.events import MessageAdded
from domain.thread.frames import Place
from tests.support.nodes import new_thread


async def test_a_reader_that_falls_far_behind_misses_nothing(node):
    stream, texts = await new_thread(node), []
    with Follower(stream, Place()) as follower:
        batches = follower.batches()
        await anext(batches)
        for start in range(0, 3000, 600):
            messages = [MessageAdded(uuid4(), str(n)) for n in range(start, start + 600)]
            await stream.change(lambda change, messages=messages: change.add(*messages))
        while len(texts) < 3000:
            texts += [frame.data["text"] for frame in await anext(batches)]
    assert texts == [str(n) for n in range(3000)]
