from contextlib import closing
from datetime import datetime, timedelta
from uuid import uuid4

import pytest

from tests.api.test_files import picture
from tests.models.provider import PROTOCOLS, Provider
from tests.support.model import DROP, Refuse, use
from tests.support.waiting import eventually


def hints(frames):
    return [hint["code"] for hint in frames.of("system_hint")]


def breaker_of(server, model):
    return next(one["breaker"] for one in server.admin.all("/admin/models/health") if one["id"] == model.id)


def test_retries_then_the_provider_then_the_fallback_tier_are_each_on_record(server, user, auditor, add_model):
    foreign = add_model(tier="fallback", department_id=server.admin.create("/admin/departments", name=uuid4().hex))
    main, sibling, spare = add_model(provider="p"), add_model(provider="p"), add_model(tier="fallback")
    main.otherwise, sibling.otherwise = Refuse(503), Refuse(401)
    spare.will([use("list_files")], ["from the spare"])
    frames = user.say(thread := user.create("/threads", model_id=main.id), "go")
    assert (frames.text, hints(frames), foreign.bodies) == ("from the spare", ["model.failed"] * 2, [])
    assert [(c["model_id"], c["status"], c["downgrade"]) for c in auditor.all("/audit/calls", thread_id=thread)] == [
        *[(main.id, "error", None)] * 3,
        (sibling.id, "error", "failed"),
        *[(spare.id, "ok", "failed")] * 2,
    ]
    assert foreign.id not in [choice["id"] for choice in user.all("/models")]
    assert user.refused("POST", "/threads", json={"model_id": foreign.id}) == (404, "model.not_found")


def test_shown_text_and_a_bad_request_are_not_fallen_back_from(user, add_model):
    main, spare = add_model(), add_model(tier="fallback")
    main.will(["half", DROP], Refuse(400))
    thread = user.create("/threads", model_id=main.id)
    assert ([user.say(thread, "go").exit_reason for _ in range(2)], spare.bodies) == (["error"] * 2, [])


def test_a_fallback_with_a_smaller_window_gets_a_shortened_conversation(user, add_model):
    main, spare = add_model(context_window=200_000), add_model(tier="fallback", context_window=12_000)
    thread = user.create("/threads", model_id=main.id)
    user.say(thread, "word " * 20_000)
    main.otherwise, spare.max_bytes = Refuse(404), 36_000
    frames = user.say(thread, "go")
    assert (frames.text, hints(frames)) == ("ok", ["compacted", "model.failed"])


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_run_goes_on_in_another_protocol_and_a_smaller_window(server, user, department, add_model, protocol):
    main = add_model(context_window=200_000)
    with closing(Provider()) as spare:
        profile = spare.profile(protocol, tier="fallback", department_id=department, context_window=12_000)
        server.admin.create("/admin/models", **profile)
        user.say(thread := user.create("/threads", model_id=main.id), "合同条款 " * 8000)
        main.will([{"reasoning_content": "想"}, use("write_file", name="甲.md", content="乙")], Refuse(402))
        frames = user.say(thread, "保存")
    assert (frames.text, hints(frames), spare.faults) == ("ok", ["compacted", "model.failed"], [])
    assert "甲.md".encode() in spare.bodies[-1] and max(map(len, spare.bodies)) < 48_000


@pytest.mark.parametrize(
    ("refusal", "code"),
    [
        (Refuse(400, "Your credit balance is too low to access the Anthropic API."), "model.out_of_credit"),
        (
            Refuse(400, "Arrearage: Access denied, please make sure your account is in good standing."),
            "model.out_of_credit",
        ),
        (Refuse(402), "model.out_of_credit"),
        (Refuse(429, "余额不足或无可用资源包,请充值。"), "model.out_of_credit"),
        (Refuse(400, "API key not valid. Please pass a valid API key."), "model.unauthorized"),
    ],
    ids=range(5),
)
def test_a_fault_of_the_account_is_fallen_back_from_whatever_its_status(user, auditor, add_model, refusal, code):
    main, _ = add_model(), add_model(tier="fallback")
    main.otherwise = refusal
    assert user.say(thread := user.create("/threads", model_id=main.id), "go").text == "ok"
    assert [call["error_code"] for call in auditor.all("/audit/calls", thread_id=thread)] == [code, None]


def test_retry_after_is_honoured_and_a_stop_ends_the_wait(user, auditor, add_model):
    main = add_model()
    main.will(Refuse(429, headers={"retry-after-ms": "300"}), Refuse(429, headers={"retry-after": "30"}))
    thread = user.create("/threads", model_id=main.id)
    with user.sending(thread, "go") as frames:
        eventually(lambda: [c["status"] for c in auditor.all("/audit/calls", thread_id=thread)] == ["error"] * 2)
        user.ok("POST", f"/threads/{thread}/cancel")
        assert frames.to_end().exit_reason == "cancelled"
    first, second = (datetime.fromisoformat(c["started_at"]) for c in auditor.all("/audit/calls", thread_id=thread))
    assert second - first >= timedelta(milliseconds=300)
    assert user.say(thread, "again").text == "ok"


def test_faults_open_the_breaker_and_bad_requests_do_not(server, user, add_model):
    main, _ = add_model(), add_model(tier="fallback")
    thread = user.create("/threads", model_id=main.id)
    for status, state in (400, "closed"), (404, "open"):
        main.otherwise = Refuse(status)
        for _ in range(5):
            user.say(thread, "go")
        assert breaker_of(server, main) == state
    assert (hints(user.say(thread, "go")), len(main.bodies)) == (["model.circuit_open"], 10)


def test_tiers_defaults_pictures_and_a_withdrawn_choice(server, user, department, add_model):
    first, default, premium = add_model(), add_model(), add_model(tier="premium", images=True)
    first.otherwise, default.otherwise, premium.otherwise = ["first"], ["default"], ["premium"]
    server.admin.ok("PATCH", f"/admin/departments/{department}", json={"default_model_id": default.id})
    thread = user.create("/threads")
    assert [user.say(thread, "go", tier=tier).text for tier in (None, "premium", None)] == [
        "default",
        "premium",
        "default",
    ]
    frames = user.say(thread, "look", file_ids=[user.upload(thread, "a.png", picture())["id"]])
    assert (frames.text, hints(frames)) == ("premium", ["model.no_images"])
    user.ok("PATCH", f"/threads/{thread}", json={"tier": "premium"})
    assert user.say(thread, "go").text == "premium"
    assert user.ok("PATCH", f"/threads/{thread}", json={"model_id": first.id})["tier"] is None
    server.admin.ok("PATCH", f"/admin/models/{first.id}", json={"enabled": False})
    frames = user.say(thread, "go")
    assert (frames.text, hints(frames)) == ("default", ["model.unavailable"])


def test_an_agents_models_come_before_the_departments_and_its_turns_are_bounded(server, user, department, add_model):
    models = {name: add_model() for name in ("default", "model_id", "fast_model_id", "premium_model_id")}
    for name, model in models.items():
        model.otherwise = [name]
    server.admin.ok("PATCH", f"/admin/departments/{department}", json={"default_model_id": models.pop("default").id})
    ids = {name: model.id for name, model in models.items()}
    agent = user.create("/agents", name="助手", system_prompt="", max_turns_per_run=2, **ids)
    thread = user.create("/threads", agent_id=agent)
    assert [user.say(thread, "go", tier=tier).text for tier in (None, "fast", "premium")] == list(models)
    models["model_id"].will([use("list_files")], [use("list_files", pattern="a")])
    assert user.say(thread, "go").exit_reason == "max_turns"
    user.ok("PATCH", f"/agents/{agent}", json={"model_id": None})
    assert user.say(thread, "go").text == "default"
