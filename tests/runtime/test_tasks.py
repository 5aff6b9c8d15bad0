import asyncio

from app.tasks import Tasks
from tests.support.waiting import soon


async def test_an_event_ends_a_wait_even_if_it_was_set_during_the_work():
    tasks, news, rounds = Tasks(), asyncio.Event(), []

    async def work():
        rounds.append(len(rounds))
        if len(rounds) == 2:
            news.set()

    tasks.every(3600, work, or_at=news)
    await soon(lambda: rounds)
    news.set()
    await soon(lambda: len(rounds) >= 3)
    await tasks.close()
    assert rounds == [0, 1, 2] and not news.is_set()
