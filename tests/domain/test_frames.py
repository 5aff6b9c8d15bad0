from domain.thread import events as e
from domain.thread.drafts import Piece
from domain.thread.frames import Place, frames_after
from domain.thread.runs import EndRun
from tests.support.given import Story


def letters(frames):
    """The same for any way of cutting text into deltas."""
    return [(frame.event, letter) for frame in frames for letter in frame.data.get("delta", "-")]


def test_the_order_is_the_same_live_and_later_although_kinds_interleave_and_an_event_lands_in_mid_draft():
    story = Story()
    story.send()
    story.call_model()
    call, live = story.thread.run.call, list(story.records)
    draft, start = [], 0
    for kind, text in ("reasoning", "hm"), ("text", "你"), ("text", "好🦞"), ("reasoning", "so"), ("text", "!"):
        draft.append(Piece(call.id, call.version, start, (e.Part(kind, text),)))
        start = draft[-1].end
    story.given(e.ThreadRenamed("in mid-draft"))
    story.when(EndRun(e.ExitReason.CANCELLED, draft))
    renamed, *ending = story.records[len(live) :]
    shown = list(frames_after(Place(), [*live, *draft[:2], renamed, *draft[2:], *ending]))

    assert letters(shown) == letters(frames_after(Place(), story.records))
    for count, frame in enumerate(shown, 1):
        rest = frames_after(Place.parse(str(frame.place)), story.records[frame.place.version - 1 :])
        assert letters(rest) == letters(shown[count:])
