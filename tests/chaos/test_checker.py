"""The checker passes a sound thread, and names each way of damaging it."""

from collections import Counter

import pytest

from tests.chaos.checker import Evidence, findings
from tests.chaos.diary import Diary
from tests.chaos.faults import KINDS, schedule
from tests.chaos.outside import ANSWERS
from tests.chaos.sabotage import SABOTAGES, edited

ANSWER = ANSWERS[1]


def frame(frame_id, event, **data):
    return {"frame_id": frame_id, "event": event, **data}


def text(start, end):
    return frame(f"9.{end}", "assistant_text", message_id="m", delta=ANSWER[start:end])


@pytest.fixture
def evidence():
    opening = [
        frame("1.1", "run_started"),
        frame("2.1", "user_message", text="pay #a"),
        frame("3.1", "tool_call", call_id="c", arguments={"reference": "a"}),
        frame("4.1", "pending_request", id="c"),
        frame("5.1", "run_ended", exit_reason="pending"),
        frame("6.1", "request_closed", id="c", resolution="approved"),
        frame("7.1", "run_started"),
        frame("8.1", "tool_result", call_id="c", status="ok"),
    ]
    end = frame("11.1", "run_ended", exit_reason="normal")
    diary = Diary("t", [*opening, text(0, 4), text(4, 6), text(6, 9), end], ["pay #a"], {"f": b"data"})
    diary.decisions["c"] = "approve"
    diary.acknowledged_decisions.add("c")
    transcript = [("user", "pay #a"), ("assistant", ANSWER[:9])]
    return Evidence(diary, [*map(dict, opening), text(0, 9), dict(end)], transcript, {"f": b"data"})


def test_a_sound_thread_passes_however_its_text_was_cut(evidence):
    assert evidence.diary.settled and not list(findings(evidence, Counter(a=1)))


DAMAGE = [
    ("message is lost", lambda e: e.replay.pop(1)),
    ("message is lost", lambda e: e.transcript.pop(0)),
    ("message is repeated", lambda e: e.transcript.append(e.transcript[0])),
    ("Shown text is lost", lambda e: e.replay[8].update(text(0, 6))),
    ("Shown text is lost", lambda e: e.replay.pop(8)),
    ("Shown text is lost", lambda e: e.transcript.pop()),
    ("not what the model wrote", lambda e: e.replay[8].update(delta=ANSWER[:4] + ANSWER[:9])),
    ("decision is lost", lambda e: e.replay[5].update(resolution="withdrawn")),
    ("upload is lost", lambda e: e.files.update(f=b"")),
    ("frame is repeated", lambda e: e.diary.frames.insert(3, e.diary.frames[2])),
    ("differ from a replay", lambda e: e.diary.frames.pop(3)),
    ("differ from a replay", lambda e: e.diary.frames.pop(9)),
    ("differ from a replay", lambda e: e.diary.frames.pop()),
    ("without approval", lambda e: e.diary.decisions.update(c="reject")),
    ("misreported", lambda e: e.replay[7].update(status="error")),
    ("fault in the server", lambda e: e.replay.insert(8, frame("8.2", "error", code="internal"))),
    ("stuck", lambda e: e.replay[-1].update(exit_reason="error")),
]


@pytest.mark.parametrize(("finding", "damage"), DAMAGE)
def test_damage_is_found(evidence, finding, damage):
    damage(evidence)
    assert finding in "\n".join(findings(evidence, Counter(a=1)))


@pytest.mark.parametrize(
    ("status", "executions", "finding"),
    [
        ("ok", 0, "misreported"),
        ("ok", 2, "repeated"),
        ("unknown", 2, "repeated"),
        ("unknown", 0, ""),
        ("unknown", 1, ""),
    ],
)
def test_one_approval_allows_one_effect(evidence, status, executions, finding):
    evidence.replay[7]["status"] = evidence.diary.frames[7]["status"] = status
    found = "\n".join(findings(evidence, Counter(a=executions)))
    assert finding in found if finding else not found


def test_a_seed_fixes_the_schedule_and_each_round_has_every_kind():
    faults = schedule(5, 2 * len(KINDS), 1)
    assert faults == schedule(5, len(faults), 1) != schedule(6, len(faults), 1)
    assert Counter(fault.kind for fault in faults) == dict.fromkeys(KINDS, 2)


@pytest.mark.parametrize("name", SABOTAGES)
def test_each_sabotage_still_fits_the_source(name):
    for path, source in edited(name).items():
        compile(source, path, "exec")
