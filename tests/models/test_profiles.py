"""Profiles, and the routes that help to fill one in."""

from base64 import b64decode

import pytest
from msgspec import convert

from domain.models.profiles import Model
from domain.thread.events import Usage
from tests.models.provider import PROTOCOLS, Say, Send
from tests.support.postgres import dump

WEATHER = Say(calls=[("get_weather", {"city": "Paris"})])
SECRETS = {"api_key": "sk-stored-key", "extra_headers": "X-Gate: stored-pass"}
PRICED = {"name": "n", "protocol": "openai", "base_url": "http://model.test", "model": "m"}


def verdict_on(server, **fields):
    verdict = server.admin.ok("POST", "/admin/models/test", json=fields)
    return verdict["ok"], {check["subject"]: check for check in verdict["checks"]}


@pytest.mark.parametrize(
    ("prices", "usage", "millionths"),
    [
        ({"input_price": 2, "cached_input_price": 0.2, "output_price": 8}, Usage(1000, 100, 600), 1720),
        ({"input_price": 2}, Usage(1000, 100, 600), 2000),
        ({"input_price": 2, "cached_input_price": 0}, Usage(1000, 100, 5000), 0),
        ({"output_price": 0.07}, Usage(None, 10**11), 7 * 10**9),
        ({}, Usage(), 0),
    ],
)
def test_cost_is_in_millionths(prices, usage, millionths):
    counts = usage.input_tokens or 0, usage.output_tokens or 0, usage.cached_tokens or 0
    assert convert(PRICED | prices, Model).prices.cost(*counts) == millionths


@pytest.mark.parametrize(
    "fields",
    [
        {"extra_body": {"messages": []}},
        {"extra_body": {"truncate": True}},
        {"extra_body": {"x": "y" * 20_000}},
        {"extra_body": {"x": [[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]}},
        {"extra_headers": "no colon"},
        {"extra_headers": "A: b\rC: d"},
        {"extra_headers": "A: 密"},
        {"ca_certificate": "text"},
        {"ca_certificate": "-----BEGIN CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----"},
        {"quirks": {"unknown": True}},
        {"input_price": -1},
    ],
    ids=lambda fields: str(fields)[:40],
)
def test_a_bad_field_is_refused_everywhere(server, provider, save, fields):
    saved, profile = save(provider.profile()), provider.profile(**fields)
    for method, path, body in ("POST", "", profile), ("POST", "/test", profile), ("PATCH", f"/{saved}", fields):
        assert server.admin.refused(method, "/admin/models" + path, json=body) == (400, "request.invalid")


def test_extra_headers_are_a_secret(server, provider, save):
    path = f"/admin/models/{save(provider.profile(extra_headers=SECRETS['extra_headers']))}"
    shown = server.admin.ok("GET", path)
    assert shown["extra_headers"] == "********" and b"stored-pass" not in dump(server.database_url)
    assert server.admin.refused("PATCH", path, json={"base_url": provider.origin}) == (400, "model.key_required")


def test_every_preset_is_the_start_of_a_valid_profile(server):
    presets = server.admin.all("/admin/models/presets")
    assert {preset["protocol"] for preset in presets} == set(PROTOCOLS)
    for preset in presets:
        del preset["needs_key"]
        assert convert(PRICED | preset, Model).provider == preset["provider"]


@pytest.mark.parametrize(
    ("protocol", "path", "document", "window"),
    [
        ("openai", "/v1/models", {"data": [{"id": "m", "max_model_len": 8192}]}, 8192),
        ("anthropic", "/v1/models?limit=1000", {"data": [{"id": "m", "max_input_tokens": 99}]}, 99),
        ("ollama", "/api/tags", {"models": [{"name": "m"}]}, None),
    ],
)
def test_a_server_lists_its_models(server, provider, protocol, path, document, window):
    address = {"protocol": protocol, "base_url": provider.profile(protocol)["base_url"]}
    assert server.admin.refused("POST", "/admin/models/offered", json=address) == (400, "model.refused")
    provider.documents[path] = document
    offered = server.admin.ok("POST", "/admin/models/offered", json=address)["items"]
    assert offered == [{"model": "m", "context_window": window}]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_sound_profile_passes_every_check(server, provider, protocol):
    provider.will(Say("Hello", "hm"), WEATHER, Say("Sunny."), Say("Red."))
    ok, checks = verdict_on(server, **provider.profile(protocol, images=True, reasoning=True, context_window=8000))
    assert ok and list(checks) == ["reply", "usage", "reasoning", "tools", "images", "window"]
    assert {check["status"] for check in checks.values()} == {"ok"}
    assert b64decode(provider.bodies[-1][provider.bodies[-1].index(b"iVBOR") :].split(b'"')[0]).endswith(
        b"IEND\xaeB`\x82"
    )


@pytest.mark.parametrize(
    ("replies", "fields", "subject", "code", "hint"),
    [
        ([Send(b"sk-key is wrong", 401)], {"api_key": "sk-key"}, "reply", "model.unauthorized", "[key] is wrong"),
        ([Send(b"no streams", 400)], {}, "streaming", "probe.no_streaming", "without streaming"),
        ([Send(b"", 404)] * 2, {"model": "typo"}, "reply", "model.refused", "but: m."),
        ([Say("Hi"), Send(b"no parser", 400)], {}, "tools", "model.refused", "turn off native tools"),
        ([Say("Hi"), Say("Sunny, I guess.")], {}, "tools", "probe.no_tool_call", "did not call"),
        ([Say("Hi"), WEATHER, Send(b"", 400)], {}, "tools", "model.refused", "given the result"),
        ([Say("Hi"), WEATHER, Say("Hot"), Send(b"", 400)], {"images": True}, "images", "model.refused", "turn off"),
        ([Say("Hi"), WEATHER], {"context_window": 9000}, "window", "probe.window_too_large", "8192"),
    ],
)
def test_the_test_says_what_is_wrong(server, provider, replies, fields, subject, code, hint):
    provider.documents["/v1/models"] = {"data": [{"id": "m", "max_model_len": 8192}]}
    provider.will(*replies)
    ok, checks = verdict_on(server, **provider.profile(**fields))
    assert (ok, checks[subject]["code"]) == (subject == "window", code) and hint in checks[subject]["detail"]


def test_the_test_points_out_a_wrong_address(server, provider):
    assert "ends in /v1" in verdict_on(server, **provider.profile(base_url=provider.origin))[1]["reply"]["detail"]


def test_stored_secrets_are_tried_only_at_their_own_address(server, auditor, provider, save):
    model_id = save(provider.profile(**SECRETS))
    form = server.admin.ok("GET", f"/admin/models/{model_id}")
    moved = form | {"base_url": provider.origin + "/elsewhere"}
    for path in "/admin/models/test", "/admin/models/offered":
        for trial in moved, moved | {"api_key": "new"}, {"id": model_id, "base_url": moved["base_url"]}:
            assert server.admin.refused("POST", path, json=trial) == (400, "model.key_required")
    assert provider.headers == []
    verdict_on(server, **form)
    assert [provider.headers[0][name] for name in ("authorization", "x-gate")] == [
        "Bearer sk-stored-key",
        "stored-pass",
    ]
    verdict_on(server, **moved | {"api_key": "new", "extra_headers": None})
    assert [provider.headers[-1][name] for name in ("authorization", "x-gate")] == ["Bearer new", None]
    assert [entry["action"] for entry in auditor.all("/audit/log", resource_id=model_id)].count("model.tested") == 2
