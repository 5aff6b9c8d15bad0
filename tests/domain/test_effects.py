import random

import pytest

from domain.thread import events as e
from domain.thread.pending import OpenRequests, ResolveRequest
from domain.thread.runs import EndRun, RecoverRun, Rewind
from tests.support.given import NOW, Story


def sent(story, read_only=False):
    story.send()
    story.call_model()
    story.answer(tools=["pay", "pay"])
    story.given(e.ToolSent(story.thread.turn.unanswered[0].id, "pay", read_only))
    return story


def decide(story, decision):
    story.send()
    story.call_model()
    story.answer(tools=["pay"])
    call_id = story.thread.turn.unanswered[0].id
    story.when(OpenRequests([e.RequestOpened(call_id, story.thread.owner_id, "approval", "pay", guards_call=True)]))
    story.when(ResolveRequest(call_id, decision, "", NOW, story.start(e.Trigger.PENDING_RESOLVED)))
    story.when(EndRun(e.ExitReason.CANCELLED))


@pytest.mark.parametrize(("read_only", "left"), [(False, 1), (True, 2)])
def test_recovery_leaves_its_successor_only_the_calls_that_had_no_effect(read_only, left):
    story = sent(Story(), read_only)
    story.when(RecoverRun(story.thread.run.id, story.start(e.Trigger.RECOVERY), ()))
    assert len(story.thread.turn.unanswered) == left
    assert story.thread.effects.any_sent == bool(story.thread.effects.in_doubt) == (not read_only)


@pytest.mark.parametrize("seed", range(20))
def test_only_an_approval_ends_a_doubt(seed):
    chance, story, in_doubt = random.Random(seed), Story(), False
    for _ in range(30):
        match chance.choice(["cut off", "approve", "reject", "edit", "compact"]):
            case "cut off":
                events = sent(story).when(EndRun(chance.choice(list(e.ExitReason))))
                assert [event.status for event in events[:2]] == ["unknown", "error"]
                in_doubt = True
            case "edit" if story.thread.prompts:
                story.when(Rewind(chance.choice(list(story.thread.prompts))))
            case "compact":
                story.send()
                story.given(e.HistoryCompacted(len(story.records), 1000, "summary", "preface"))
                story.when(EndRun(e.ExitReason.CANCELLED))
            case "approve" | "reject" as decision:
                decide(story, decision)
                in_doubt &= decision == "reject"
        assert ("pay" in story.thread.effects.in_doubt) == in_doubt
