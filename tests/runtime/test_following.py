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


async def test_a_reader_of_long_messages_holds_few_of_them_at_once(node):
    stream, texts = await new_thread(node), [f"{n}" * 400_000 for n in range(10)]
    await stream.change(lambda change: change.add(*(MessageAdded(uuid4(), text) for text in texts)))
    with Follower(stream, Place()) as follower:
        batches = follower.batches()
        pages = [[frame.data["text"] for frame in await anext(batches)] for _ in range(4)]
    assert pages == [texts[0:3], texts[3:6], texts[6:9], texts[9:]]
