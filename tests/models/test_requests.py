"""What each protocol is sent."""

import random
from uuid import uuid4

import pytest
from msgspec import convert
from msgspec.structs import replace

from app.models.adapter import ToolSpec
from app.models.endpoint import build
from domain.configuration import Item
from domain.models.profiles import Model
from domain.models.requests import Image
from domain.thread.events import ToolCall
from domain.thread.history import AssistantMessage, ToolMessage, UserMessage
from tests.models.provider import PROTOCOLS, Say, Send, events

TOOL = ToolSpec("look", "Look.", {"type": "object", "properties": {}})
PICTURE = Image("picture", "image/png")
GO = UserMessage("go")
LOOKING = Say("", "my thought", [("look", {})])


def answered(message):
    return [message, *(ToolMessage(message.model_id, call, False, "seen") for call in message.tool_calls)]


def foreign_call():
    call = ToolCall(uuid4(), "a.b", provider_id="functions.a:0", provider_data={"extra_content": "theirs"})
    return answered(AssistantMessage(uuid4(), "", "theirs", (call,), {"reasoning_field": "reasoning"}))


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_any_history_is_valid_and_the_same_whole_or_in_stretches(ask, provider, protocol, native):
    profile = provider.profile(protocol, tools=native, images=True)
    encode = build(Item(uuid4(), 1, convert(profile, Model)), "system", [TOOL], lambda _: uuid4()).envelope.encode
    for seed in range(15):
        dice = random.Random(seed)
        said = [GO, UserMessage('"\0\u2028'), UserMessage("see", (PICTURE,))]
        stretches = [dice.choices(said, k=2)]
        for _ in range(4):
            reply = foreign_call() if dice.random() < 0.6 else [AssistantMessage(None, "text")]
            stretches.append(reply + dice.choices(said, k=dice.randint(len(reply) == 1, 2)))
        history = [message for stretch in stretches for message in stretch]
        assert b",".join(map(encode, stretches)) == encode(history)
        await ask(profile, history, [TOOL])
        assert b"theirs" not in provider.bodies[-1]


@pytest.mark.parametrize(
    ("protocol", "written"),
    [
        ("openai", b'"image_url":{"url":"data:image/png;base64,UE5H"}'),
        ("anthropic", b'"source":{"type":"base64","media_type":"image/png","data":"UE5H"}'),
        ("ollama", b'"images":["UE5H"]'),
        ("openai_responses", b'"image_url":"data:image/png;base64,UE5H"'),
    ],
)
async def test_a_picture_goes_only_to_a_model_that_sees(ask, provider, protocol, written):
    for images in True, False:
        await ask(provider.profile(protocol, images=images), [UserMessage("see", (PICTURE,)), GO])
        body = provider.bodies[-1]
        assert (written in body, b"picture is left out" in body) == (images, not images)
        assert "tools" not in provider.last


@pytest.mark.parametrize("change", [{"system": "Be kind."}, {"tools": []}])
async def test_a_thought_is_left_out_once_what_it_was_bound_to_changes(ask, provider, change):
    profile, history = provider.profile("anthropic"), [GO]
    for options, thoughts in ({}, 0), ({}, 1), (change, 0), (change, 1), ({}, 2), (change, 2):
        provider.will(LOOKING)
        history += answered((await ask(profile, history, **{"tools": [TOOL], **options})).message)
        assert provider.bodies[-1].count(b'"type":"thinking"') == thoughts


async def test_opaque_blocks_go_back_in_their_places(ask, provider):
    blocks = [
        {"type": "redacted_thinking", "data": "a"},
        {"type": "text", "text": "One."},
        {"type": "redacted_thinking", "data": "b"},
        {"type": "tool_use", "id": "t1", "name": "look", "input": {"x": 1}},
    ]
    trailing = {"type": "redacted_thinking", "data": "c"}
    whole = {"type": "message", "content": [*blocks, trailing], "stop_reason": "tool_use"}
    provider.will(Send(events(whole)))
    profile = provider.profile("anthropic")
    await ask(profile, [GO, *answered((await ask(profile)).message)])
    assert provider.last["messages"][1]["content"] == blocks


@pytest.mark.parametrize("edit", [{"model": "another"}, {"protocol": "anthropic"}, {"protocol": "openai_responses"}])
async def test_an_edited_profile_is_another_model(ask, provider, edit):
    provider.will(LOOKING)
    history = [GO, *answered((await ask(provider.profile())).message)]
    await ask(provider.profile(**edit), history)
    assert b"my thought" not in provider.bodies[-1] and b"functions." not in provider.bodies[-1]


async def test_quirks_make_any_call_acceptable(ask, provider):
    profile = provider.profile(quirks={"calls_need_reasoning": True, "calls_need_signature": True})
    provider.will(LOOKING)
    compacted = replace((await ask(profile)).message, provider_data=None)
    await ask(profile, [GO, *foreign_call(), *answered(compacted)])
    replies = [message for message in provider.last["messages"] if message["role"] == "assistant"]
    assert [reply["reasoning_content"] for reply in replies] == ["", "my thought"]
    assert replies[0]["tool_calls"][0]["extra_content"]["google"]["thought_signature"]


async def test_user_text_follows_a_result_directly_where_it_may(ask, provider):
    await ask(provider.profile(quirks={"user_may_follow_tool": True}), [GO, *foreign_call(), GO])
    assert [message["role"] for message in provider.last["messages"]][-2:] == ["tool", "user"]
    provider.faults.clear()


@pytest.mark.parametrize(
    ("protocol", "fields", "sent"),
    [
        (
            "openai",
            {"quirks": {"output_limit_field": "max_completion_tokens"}},
            {"max_completion_tokens": 9, "max_tokens": None},
        ),
        (
            "openai",
            {"reasoning": False, "quirks": {"reasoning_switch": "thinking"}},
            {"thinking": {"type": "disabled"}},
        ),
        ("openai", {"extra_body": {"stream_options": None, "top_k": 3}}, {"stream_options": None, "top_k": 3}),
        ("anthropic", {"reasoning": True}, {"thinking": {"type": "adaptive"}, "cache_control": {"type": "ephemeral"}}),
        (
            "anthropic",
            {"reasoning": True, "quirks": {"thinking_budget": 5}},
            {"thinking": {"type": "enabled", "budget_tokens": 5}},
        ),
        (
            "ollama",
            {"context_window": 99, "extra_body": {"options": {"seed": 1}}},
            {"options": {"num_ctx": 99, "num_predict": 9, "seed": 1}},
        ),
        ("ollama", {"reasoning": False}, {"think": False}),
        ("openai_responses", {"reasoning": True}, {"include": ["reasoning.encrypted_content"], "max_output_tokens": 9}),
    ],
)
async def test_the_profile_shapes_the_body(ask, provider, protocol, fields, sent):
    await ask(provider.profile(protocol, max_output_tokens=9, **fields))
    assert {name: provider.last.get(name) for name in sent} == sent


async def test_the_key_and_extra_headers_are_sent(ask, provider):
    extra = "X-Team: a: b\r\n\nUser-Agent: ours\nContent-Length: 1\nHost: elsewhere"
    await ask(provider.profile("anthropic", api_key=" k1 ", extra_headers=extra))
    sent = provider.headers[0]
    assert [sent[name] for name in ("x-api-key", "x-team", "user-agent")] == ["k1", "a: b", "ours"]
    assert sent["host"] in provider.origin and sent["anthropic-version"]
