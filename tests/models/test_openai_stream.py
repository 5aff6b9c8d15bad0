import json
import random
from itertools import pairwise

import pytest

from app.models import openai
from app.models.failures import ModelFailure
from app.models.framing import ServerSentEvents
from app.models.reply import Reply
from domain.thread.events import Usage, text_and_reasoning
from tests.support.model import chunk


def read(*deltas, block_size=7):
    body = b"".join(d if isinstance(d, bytes) else chunk({"content": d} if isinstance(d, str) else d) for d in deltas)
    reply, events, parts = Reply(), ServerSentEvents(), []
    take = openai.ADAPTER.reader(reply)
    for start in range(0, len(body), block_size):
        for payload in events.feed(body[start : start + block_size]):
            take(payload)
        parts += reply.take_parts()
    for payload in events.finish():
        take(payload)
    reply.text, reply.reasoning = text_and_reasoning(parts + reply.take_parts(last=True), reply.thought_aloud)
    return reply


def call(name=None, arguments=None, **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]}


def calls(reply):
    return [(made.name, json.loads(made.arguments), made.flaw) for made in reply.tool_calls()]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("block_size", [1, 2, 3, 1000])
def test_any_line_ending_and_any_cut_give_the_same_text(newline, block_size):
    body = '\ufeffdata:{"choices":\ndata: [{"delta":{"content":"你\u2028好"}}]}\n\n: ping\n\ndata: [DONE]'.encode()
    reply = read(body.replace(b"\n", newline), block_size=block_size)
    assert (reply.text, reply.complete) == ("你\u2028好", True)


@pytest.mark.parametrize(
    ("deltas", "text"),
    [
        (["a\ud83e", "\udd9eb"], "a🦞b"),
        (["a\ud83e", "b"], "a\ufffdb"),
        (["\udd9e"], "\ufffd"),
        (["end\ud83e"], "end\ufffd"),
        (["a\0b"], "a\0b"),
        ([b'data: {"choices":[{"delta":{"content":"a\xffb"}}]}\n\n'], "a\ufffdb"),
    ],
)
def test_broken_characters_are_mended(deltas, text):
    assert read(*deltas).text == text


@pytest.mark.parametrize(
    ("whole", "text", "reasoning"),
    [
        ("\n<think>a < b</think>\n\nYes", "Yes", "a < b"),
        ("Let me see.\n</think>\n\nYes", "Yes", "Let me see.\n"),
        ("<think>never closed </thi", "", "never closed </thi"),
        ("Write `</think>` to close it", "Write `</think>` to close it", ""),
        ("Use <think> and </think> tags", "Use <think> and </think> tags", ""),
        ("Use <think>…</think> tags", "Use <think>…</think> tags", ""),
        ("<thing> and 1 <", "<thing> and 1 <", ""),
    ],
)
def test_think_tags_are_separated_however_the_text_is_cut(whole, text, reasoning):
    for seed in range(30):
        cuts = [0, *sorted(random.Random(seed).sample(range(1, len(whole)), seed % 9)), None]
        reply = read(*[whole[start:end] for start, end in pairwise(cuts)])
        assert (reply.text, reply.reasoning) == (text, reasoning)


def test_calls_are_told_apart_by_index_or_by_id():
    by_index = read(call("a", '{"x"', index=1, id="1"), call("b", "", index=2, id="2"), call("", ":1}", index=1, id=""))
    by_id = read(call("a", '{"x":1}', index=0, id="1"), call("b", None, index=0, id="2"))
    assert calls(by_index) == calls(by_id) == [("a", {"x": 1}, None), ("b", {}, None)]


def test_whole_calls_with_neither_index_nor_id_stay_apart():
    assert calls(read(call("a", '{"x":1}'), call("a", '{"x":2}'))) == [("a", {"x": 1}, None), ("a", {"x": 2}, None)]


@pytest.mark.parametrize("arguments", ['{"x": ', "[1]", "[" * 100_000, '{"x":' * 100 + "1" + "}" * 100], ids=range(4))
def test_arguments_that_are_no_object_are_a_flaw(arguments):
    assert calls(read(call("a", arguments, id="1"), block_size=9999)) == [("a", {}, "malformed")]


def test_only_the_call_that_the_output_limit_cut_is_flawed():
    reply = read(call("a", "{}", id="1"), call("b", "", id="2"), chunk({}, "length"))
    assert calls(reply) == [("a", {}, None), ("b", {}, "cut")]


def test_the_last_usage_stands():
    totals = [{"prompt_tokens": 9, "completion_tokens": n, "prompt_cache_hit_tokens": 4} for n in (1, 2)]
    assert read(*[chunk({}, usage=usage) for usage in totals]).usage == Usage(9, 2, 4)


@pytest.mark.parametrize("last", [chunk({}, "content_filter"), b'event: error\ndata: {"error":{"message":"x"}}\n\n'])
def test_a_failure_inside_the_stream_is_no_success(last):
    with pytest.raises(ModelFailure):
        read("Hello", last)


def test_a_ping_a_loud_finish_reason_and_counts_as_strings_are_no_errors():
    usage = {"prompt_tokens": "11", "completion_tokens": "5"}
    reply = read("a", b"event: ping\ndata: still here\n\n", "b", chunk({}, "STOP", usage=usage))
    assert (reply.text, reply.complete, reply.usage) == ("ab", True, Usage(11, 5))
