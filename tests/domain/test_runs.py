from datetime import date

import pytest

from domain.errors import Conflict, Invalid, TooLarge
from domain.thread import events as e
from domain.thread.drafts import Piece
from domain.thread.guards import GuardRun
from domain.thread.runs import MAX_MESSAGE_CHARACTERS, EndRun, RecoverRun, active
from tests.support.given import Story, kinds


@pytest.fixture
def story():
    return Story()


def crash(story, draft=()):
    return story.when(RecoverRun(story.thread.run.id, story.start(e.Trigger.RECOVERY), draft))


def test_the_first_message_names_the_thread(story):
    story.send("  季度报告\n\tplease " + "x" * 100)
    assert story.thread.title.title == "季度报告 please " + "x" * 47 + "…"


def test_the_date_is_noted_only_when_it_changes(story):
    noted = []
    for day in 4, 4, 5:
        noted.append(e.NoteAdded in kinds(story.send(today=date(2027, 1, day))))
        story.when(EndRun(e.ExitReason.CANCELLED))
    assert noted == [True, False, True]


@pytest.mark.parametrize(
    ("text", "refusal"), [(" \n", Invalid), ("x" * (MAX_MESSAGE_CHARACTERS + 1), TooLarge)], ids=["blank", "long"]
)
def test_a_blank_or_oversized_message_is_refused(story, text, refusal):
    with pytest.raises(refusal):
        story.send(text)


def test_a_busy_thread_refuses_a_new_message(story):
    story.send()
    with pytest.raises(Conflict, match="still working"):
        story.send()


def test_stopping_keeps_the_draft_as_a_message(story):
    story.send()
    story.call_model()
    call = story.thread.run.call
    draft = [Piece(call.id, call.version, n, (e.Part("text", letter),)) for n, letter in enumerate("ab")]
    answer, ended = story.when(EndRun(e.ExitReason.CANCELLED, draft))
    assert (answer.parts, answer.status, ended.exit_reason) == ((e.Part("text", "ab"),), "cancelled", "cancelled")


def test_stopping_answers_every_open_tool_call(story):
    story.send()
    story.call_model()
    story.answer(tools=["a", "b"])
    assert kinds(story.when(EndRun(e.ExitReason.CANCELLED))) == [e.ToolAnswered, e.ToolAnswered, e.RunEnded]
    assert story.thread.turn.unanswered == ()


def test_stopping_an_idle_thread_does_nothing(story):
    assert story.when(EndRun(e.ExitReason.CANCELLED)) == []


def test_a_run_that_was_taken_over_can_record_nothing(story):
    story.send()
    lost = story.thread.run.id
    crash(story)
    with pytest.raises(Conflict):
        active(story.thread, lost)


def test_the_third_crash_in_a_row_ends_in_an_error(story):
    story.send()
    crash(story)
    crash(story)
    assert crash(story)[-1].error_code == "run.crashed"
    assert story.thread.run is None


def test_clean_restarts_are_no_crashes(story):
    story.send()
    for _ in range(5):
        story.given(e.RunHandedOver())
        assert kinds(crash(story))[-1] is e.RunStarted


def test_a_completed_step_forgives_earlier_crashes(story):
    story.send()
    crash(story)
    crash(story)
    story.call_model()
    story.answer(tools=["a"])
    assert kinds(crash(story))[-1] is e.RunStarted


def test_the_turn_limit_waits_for_the_tools_of_the_last_turn(story):
    story.send()
    story.call_model()
    story.answer(tools=["a"])
    assert story.when(GuardRun(1)) == []
    story.given(e.ToolAnswered(story.thread.turn.unanswered[0].id, None, e.ToolStatus.OK))
    assert story.when(GuardRun(1))[0].exit_reason == "max_turns"
