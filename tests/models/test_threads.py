"""Whole threads, through the server, in each protocol."""

from itertools import pairwise

import pytest

from tests.models.provider import PROTOCOLS, Say


def writing(name, thought=""):
    return Say("Saving. ", thought, [("write_file", {"name": name, "content": "你好\u2028🦞"}), ("list_files", {})])


def extend_each_other(bodies):
    return all(later.startswith(earlier.removesuffix(b"]}")) for earlier, later in pairwise(bodies))


@pytest.mark.parametrize("streaming", [True, False], ids=["streamed", "whole"])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_tool_round_trip_is_read_recorded_and_extended(user, auditor, provider, save, protocol, streaming):
    thread = user.create("/threads", model_id=save(provider.profile(protocol, streaming=streaming)))
    provider.will(writing("a.md", "想一想"), Say("Done."))
    frames = user.say(thread, "go")
    assert (frames.text, frames.exit_reason) == ("Saving. Done.", "normal")
    assert [frame["status"] for frame in frames.of("tool_result")] == ["ok", "ok"]
    assert user.all(f"/threads/{thread}/messages")[1]["reasoning"] == "想一想"
    assert user.get(f"/artifacts/{user.all(f'/threads/{thread}/artifacts')[0]['id']}/download").text == "你好\u2028🦞"
    assert user.say(thread, "again").text == "ok"
    calls = auditor.all("/audit/calls", thread_id=thread)
    assert [(call["input_tokens"], call["output_tokens"]) for call in calls] == [(30, 5)] * 3
    assert [auditor.get(f"/audit/calls/{call['id']}/request").content for call in calls] == provider.bodies
    assert extend_each_other(provider.bodies)
    assert "想一想".encode() in provider.bodies[1]


def test_a_thread_changes_protocol_between_turns(user, provider, save):
    models = {protocol: save(provider.profile(protocol)) for protocol in PROTOCOLS}
    bodies = {protocol: [] for protocol in PROTOCOLS}
    thread = user.create("/threads")
    for turn, protocol in enumerate(PROTOCOLS * 2):
        user.ok("PATCH", f"/threads/{thread}", json={"model_id": models[protocol]})
        provider.will(writing(f"{turn}.md", f"<{protocol} thinks>"), Say("Done."))
        assert user.say(thread, "go").exit_reason == "normal"
        bodies[protocol] += provider.bodies[-2:]
        last = provider.bodies[-1].decode()
        assert [other for other in PROTOCOLS if f"<{other} thinks>" in last] == [protocol]
        assert all(f"{earlier}.md" in last for earlier in range(turn + 1))
    assert all(map(extend_each_other, bodies.values()))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_model_without_native_tools_is_prompted(user, provider, save, protocol):
    thread = user.create("/threads", model_id=save(provider.profile(protocol, tools=False)))
    call = '<tool_call>{"name": "write_file", "arguments": {"name": "a.md", "content": "x"}}</tool_call>'
    provider.will(Say("Saving. " + call), Say("Done."))
    assert user.say(thread, "go").text == "Saving. Done."
    assert [artifact["name"] for artifact in user.all(f"/threads/{thread}/artifacts")] == ["a.md"]
    assert "tools" not in provider.last
    assert provider.bodies[1].count(b"<tool_response>\\n") == 1
    assert extend_each_other(provider.bodies)
