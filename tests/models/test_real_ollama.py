"""Opt-in: set LOBSTER_TEST_OLLAMA_URL, and LOBSTER_TEST_OLLAMA_MODEL to a model that calls tools."""

import json
import os

import pytest

from app.models.adapter import ToolSpec
from app.models.failures import ModelFailure
from domain.thread.compaction import OVERFLOW
from domain.thread.history import ToolMessage, UserMessage
from tests.models.provider import PROTOCOLS

URL = os.environ.get("LOBSTER_TEST_OLLAMA_URL", "")
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [ToolSpec("get_weather", "Get the current weather in a city.", CITY)]

pytestmark = [pytest.mark.skipif(not URL, reason="LOBSTER_TEST_OLLAMA_URL is not set"), pytest.mark.timeout(600)]


def profile(protocol, **fields):
    return {
        "name": protocol,
        "protocol": protocol,
        "base_url": URL + ("/v1" if protocol.startswith("openai") else ""),
        "model": os.environ.get("LOBSTER_TEST_OLLAMA_MODEL", "smol"),
        "context_window": 4096,
        "max_output_tokens": 60,
        "extra_body": {"options": {"temperature": 0}} if protocol == "ollama" else {"temperature": 0},
        **fields,
    }


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_tool_round_trip(ask, protocol):
    question = UserMessage("What is the weather in Paris?")
    asked = await ask(profile(protocol), [question], TOOLS)
    [call] = asked.message.tool_calls
    assert (call.name, json.loads(call.arguments)) == ("get_weather", {"city": "Paris"})
    result = ToolMessage(asked.message.model_id, call, False, "Sunny, 21 degrees.")
    answer = await ask(profile(protocol), [question, asked.message, result], TOOLS)
    assert "21" in answer.shown
    assert answer.usage.input_tokens > asked.usage.input_tokens and answer.usage.output_tokens


async def test_too_long_a_request_is_refused_and_not_cut(ask):
    with pytest.raises(ModelFailure) as raised:
        await ask(profile("ollama"), [UserMessage("one two three " * 3000)])
    assert raised.value.code == OVERFLOW, raised.value.message
