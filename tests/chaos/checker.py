"""Compares what people were told and shown with what the cluster holds afterwards. Each finding is a sentence."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from tests.chaos.diary import Diary, of
from tests.chaos.outside import ANSWERS, UNGUARDED

_RESOLUTIONS = {"approve": "approved", "reject": "rejected"}


class Evidence(NamedTuple):
    diary: Diary
    replay: list
    """The frames of a fresh stream from the thread's start."""
    transcript: list
    files: dict


def findings(evidence, effects):
    """`effects` counts the executions of the outside tools, by the reference in their arguments."""
    yield from _lost(evidence)
    yield from _out_of_order(evidence.diary.frames, evidence.replay)
    yield from _wrong_effects(evidence.diary, evidence.replay, effects)
    yield from _unusable(evidence.replay)


def _lost(evidence):
    diary, replay, transcript, files = evidence
    replayed = Counter(frame["text"] for frame in of("user_message", replay))
    for text in diary.messages:
        if (counts := {replayed[text], transcript.count(("user", text))}) != {1}:
            yield f"An acknowledged message is {'lost' if 0 in counts else 'repeated'}: {text}"
    kept = _texts(replay)
    for message_id, shown in _texts(diary.frames).items():
        if len(shown) > len(kept[message_id]) or (
            kept[message_id] and ("assistant", kept[message_id]) not in transcript
        ):
            yield f"Shown text is lost: {shown}"
    for text in kept.values():
        if not any(answer.startswith(text) for answer in ANSWERS):
            yield f"A reply is not what the model wrote: {text}"
    resolutions = {frame["id"]: frame["resolution"] for frame in of("request_closed", replay)}
    for request in diary.acknowledged_decisions:
        if resolutions.get(request) != _RESOLUTIONS[diary.decisions[request]]:
            yield f"An acknowledged decision is lost: {request}"
    for file_id, data in diary.uploads.items():
        if files.get(file_id) != data:
            yield f"An acknowledged upload is lost: {file_id}"


def _out_of_order(frames, replay):
    places = [tuple(map(int, frame["frame_id"].split("."))) for frame in frames]
    if repeated := [later for earlier, later in pairwise(places) if later <= earlier]:
        yield f"A frame is repeated: {'.'.join(map(str, repeated[0]))}"
    elif (seen := _joined(frames)) != (due := _joined(replay)):
        first = next((pair for pair in zip(seen, due, strict=False) if pair[0] != pair[1]), "their number")
        yield f"The frames that were seen differ from a replay: {first}"


def _wrong_effects(diary, replay, effects):
    references = {frame["call_id"]: frame["arguments"]["reference"] for frame in of("tool_call", replay)}
    approvals = Counter(references.get(id) for id, decision in diary.decisions.items() if decision == "approve")
    results = Counter((references[frame["call_id"]], frame["status"]) for frame in of("tool_result", replay))
    for text in diary.messages:
        words, _, reference = text.rpartition(" #")
        count, allowed = effects[reference], approvals[reference] + words.endswith(UNGUARDED)
        sure, unknown = results[reference, "ok"], results[reference, "unknown"]
        if count > allowed:
            yield f"An effect is repeated without approval: {reference} ran {count} times, with leave for {allowed}"
        elif not sure <= count <= sure + unknown:
            yield f"An effect is misreported: {reference} ran {count} times, with {sure} ok and {unknown} unknown"


def _unusable(replay):
    if any(frame["code"] == "internal" for frame in of("error", replay)):
        yield "A run failed: it met a fault in the server"
    if [frame.get("exit_reason", frame["event"]) for frame in replay[-2:]] != ["assistant_text", "normal"]:
        yield f"A thread is stuck: its last message ended with {replay[-2:]}"


def _texts(frames):
    texts = defaultdict(str)
    for frame in of("assistant_text", frames):
        texts[frame["message_id"]] += frame["delta"]
    return texts


def _joined(frames):
    """Text may be cut into deltas differently at each reading."""
    joined = []
    for frame in frames:
        if "delta" in frame and joined and "delta" in joined[-1] and joined[-1]["message_id"] == frame["message_id"]:
            frame = frame | {"delta": joined.pop()["delta"] + frame["delta"]}
        joined.append(frame)
    return joined
