"""How replies end, and how calls fail."""

import json
from contextlib import closing
from datetime import UTC, datetime
from email.utils import format_datetime

import pytest

from app.models.failures import ModelFailure
from app.models.framing import JsonLines
from domain.thread.compaction import OVERFLOW
from domain.thread.events import Usage
from tests.models.provider import PROTOCOLS, Provider, Say, Send, events
from tests.support.model import chunk
from tests.support.tls import self_signed


async def failure_of(call):
    with pytest.raises(ModelFailure) as raised:
        await call
    return raised.value


def refusal(status, error, **headers):
    return Send(json.dumps({"error": error}).encode(), status, {k.replace("_", "-"): v for k, v in headers.items()})


@pytest.mark.parametrize("streaming", [True, False])
@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_reply_cut_by_the_output_limit_says_so(ask, provider, protocol, streaming):
    provider.will(Say("<think>hm</think>Half", cut=True))
    reply = await ask(provider.profile(protocol, streaming=streaming))
    assert (reply.shown, reply.message.reasoning, reply.truncated, reply.usage) == (
        "Half",
        "hm",
        True,
        Usage(30, 5, 20),
    )


CUT_CALLS = {
    "anthropic": events(
        {"type": "content_block_start", "content_block": {"type": "tool_use", "id": "t", "name": "a", "input": {}}},
        {"type": "message_delta", "delta": {"stop_reason": "max_tokens"}},
    ),
    "openai_responses": events(
        {"type": "response.output_item.added", "item": {"type": "function_call", "call_id": "c", "name": "a"}},
        {"type": "response.function_call_arguments.delta", "delta": '{"x": "ha'},
        {"type": "response.incomplete", "response": {"incomplete_details": {"reason": "max_output_tokens"}}},
    ),
}


@pytest.mark.parametrize("protocol", CUT_CALLS)
async def test_a_cut_call_is_flawed(ask, provider, protocol):
    provider.will(Send(CUT_CALLS[protocol]))
    assert [call.flaw for call in (await ask(provider.profile(protocol))).message.tool_calls] == ["cut"]


@pytest.mark.parametrize("size", [1, 2, 5, 99])
def test_lines_are_the_same_however_the_body_is_cut(size):
    body, lines = '{"a":"\u2028"}\r\n\n{"b":1}\n{"c":2}'.encode(), JsonLines()
    payloads = [line for start in range(0, len(body), size) for line in lines.feed(body[start : start + size])]
    assert list(map(json.loads, payloads + lines.finish())) == [{"a": "\u2028"}, {"b": 1}, {"c": 2}]


@pytest.mark.parametrize(
    "error",
    [
        {"code": "context_length_exceeded", "message": "Too much."},
        {"message": "This model's maximum context length is 8192 tokens."},
        {"message": "prompt is too long: 210000 tokens > 200000 maximum"},
        "the input length exceeds the context length",
        {"type": "exceed_context_size_error", "message": "No."},
        {"message": "Range of input length should be [1, 30720]"},
        {"message": "Your request exceeded model token limit: 8192"},
        {"code": "1261", "message": "Prompt 超长"},
        {"message": "The input token count (2000000) exceeds the maximum number of tokens allowed"},
        {"message": "The input (9000 tokens) is longer than the model's context length (8192 tokens)."},
    ],
)
async def test_every_providers_overflow_is_known(ask, provider, error):
    in_stream = b"data: %b\n\n" % json.dumps({"error": error}).encode()
    for reply in refusal(400, error), refusal(429, error), refusal(200, error), Send(in_stream):
        provider.will(reply)
        failure = await failure_of(ask(provider.profile()))
        assert (failure.code, failure.transient) == (OVERFLOW, False)


@pytest.mark.parametrize(
    ("protocol", "body", "code", "transient"),
    [
        ("openai", chunk({}, "model_context_window_exceeded"), OVERFLOW, False),
        ("openai", chunk({}, "insufficient_system_resource"), "model.stopped", True),
        ("anthropic", events({"type": "error", "error": {"type": "overloaded_error"}}), "model.failed", True),
        ("anthropic", events({"type": "message_delta", "delta": {"stop_reason": "refusal"}}), "model.stopped", False),
        ("anthropic", events({"type": "message_start", "message": {}}), "model.disconnected", True),
        ("ollama", b'{"error":"out of memory"}\n', "model.failed", False),
        ("ollama", b'{"message":{"content":"Hal"}}\n', "model.disconnected", True),
        ("ollama", b"<html>\n", "model.bad_reply", False),
        ("openai_responses", events({"type": "error", "code": "server_error", "message": "x"}), "model.failed", True),
        (
            "openai_responses",
            events({"type": "response.failed", "response": {"error": {"code": "context_length_exceeded"}}}),
            OVERFLOW,
            False,
        ),
    ],
    ids=range(10),
)
async def test_a_reply_that_begins_well_can_fail(ask, provider, protocol, body, code, transient):
    provider.will(Send(body))
    failure = await failure_of(ask(provider.profile(protocol)))
    assert (failure.code, failure.transient) == (code, transient)


@pytest.mark.parametrize(
    ("reply", "transient", "wait"),
    [
        (refusal(429, "slow down", retry_after="7"), True, 7),
        (refusal(429, "slow down", retry_after="7", retry_after_ms="250"), True, 0.25),
        (refusal(529, "busy", retry_after=format_datetime(datetime(2001, 1, 1, tzinfo=UTC), usegmt=True)), True, 0),
        (refusal(503, "busy", retry_after="nan"), True, None),
        (refusal(429, {"code": "insufficient_quota"}), False, None),
        (refusal(400, "bad"), False, None),
        (refusal(307, "moved", location="/v1/responses"), False, None),
    ],
)
async def test_a_refusal_says_whether_and_when_to_try_again(ask, provider, reply, transient, wait):
    provider.will(reply)
    failure = await failure_of(ask(provider.profile()))
    assert (failure.status, failure.transient, failure.retry_after_s) == (reply.status, transient, wait)


async def test_a_failure_quotes_no_secret(ask, provider):
    provider.will(refusal(401, "sk-12345, gate-678 and Bearer gate-678 are wrong; " + "x" * 430 + "sk-12345" * 9))
    failure = await failure_of(ask(provider.profile(api_key="sk-12345", extra_headers="X-Gate: Bearer gate-678")))
    assert "[key], [key] and [key] are wrong" in failure.message and "sk-" not in failure.message


async def test_the_total_timeout_ends_a_reply_that_keeps_coming(ask, provider):
    provider.will(Send(b"", forever=chunk({"content": "more"})))
    assert (await failure_of(ask(provider.profile(total_timeout_ms=200)))).code == "model.timeout"


async def test_a_private_authority_is_trusted_for_its_profile_alone(ask, tmp_path):
    (tls, ours), (_, other) = self_signed(tmp_path / "ours"), self_signed(tmp_path / "other")
    with closing(Provider(tls)) as provider:
        assert (await ask(provider.profile(ca_certificate="# 内部\n" + ours))).shown == "ok"
        for authority in None, other, "-----BEGIN CERTIFICATE-----\nbroken":
            assert (await failure_of(ask(provider.profile(ca_certificate=authority)))).code == "model.untrusted"
