import random
from hashlib import sha256

import pytest

from domain.models.requests import Fresh, reproduce
from domain.thread.events import ModelCalled
from tests.support.given import Story, envelope


def recorded(story):
    return {r.originator_version: r.event for r in story.records if isinstance(r.event, ModelCalled)}


@pytest.mark.parametrize("seed", range(5))
def test_every_request_comes_back_whatever_the_model_the_head_or_the_cache(seed):
    dice, story, bodies, previous = random.Random(seed), Story(), [], None
    first, second = envelope(), envelope()
    envelopes = [first, second, envelope("新的规则", first.model_id)]
    for turn in range(40):
        story.send(f'第{turn}问 "quoted" \0 🦞')
        previous = story.call_model(dice.choice(envelopes), dice.choice([previous, None]))
        bodies.append(previous.body())
        story.answer(f"answer {turn}")
    calls, heads = recorded(story), {one.head_id: one.head for one in envelopes}
    segments = {version: call.segments for version, call in calls.items()}
    assert [reproduce(version, segments, heads) for version in calls] == bodies
    assert [call.digest for call in calls.values()] == [sha256(body).hexdigest() for body in bodies]


def test_a_long_thread_records_each_message_once_for_each_model():
    story, models, previous = Story(), [envelope(), envelope()], {}
    for turn in range(1500):
        story.send(f"question {turn}")
        last = previous[turn % 2] = story.call_model(models[turn % 2], previous.get(turn % 2))
        story.answer("answer")
    segments = {version: call.segments for version, call in recorded(story).items()}
    fresh = sum(len(s.text) for request in segments.values() for s in request if isinstance(s, Fresh))
    assert fresh < 2.1 * len(last.body())
    assert reproduce(max(segments), segments, {one.head_id: one.head for one in models}) == last.body()
