"""Whatever a reader is given, it reads it or refuses it in its own words."""

import contextlib
import io
import json
import zipfile
from collections import Counter
from hashlib import sha256

import httpx
import msgspec
import pytest

from app.database.connections import connect
from app.evidence.archive import seal_message
from app.evidence.inspection import inspect_bundle
from app.evidence.signing import EvidenceError, PublicKey, Signer
from app.log.keys import read_keys
from app.models.endpoint import ADAPTERS
from app.models.failures import ModelFailure
from app.models.framing import WholeBody
from app.models.reply import Reply
from app.skills.bundle import read_bundle
from domain.errors import Invalid, TooLarge
from domain.evidence.bundle import EVENTS, MANIFEST, SEAL_BYTES
from domain.standard.agui_input import RunAgentInput
from domain.standard.completions import ChatRequest
from domain.thread.events import text_and_reasoning
from tests.fuzz.mutations import damaged, damaged_bytes, damaged_lines, generators
from tests.models.provider import PATHS, Provider, Say
from tests.support.model import use
from tests.support.skills import manifest, zip_of


def recorded(protocol, streaming):
    with contextlib.closing(Provider()) as provider:
        provider.will(Say("你好 <think>x</think>", "hm", [("read_file", {"name": "甲.md"}), ("list_files", {})]))
        messages = [{"role": "system", "content": "s"}, {"role": "user", "content": "go"}]
        request = {
            "stream": streaming,
            "messages": messages,
            "input": [{"type": "message", **messages[1]}],
            "system": "s",
            "max_tokens": 9,
        }
        if protocol == "anthropic":
            request["messages"] = [{"role": "user", "content": [{"type": "text", "text": "go"}]}]
        request |= {"options": {"num_ctx": 9}, "truncate": False, "shift": False, "store": False}
        response = httpx.post(provider.origin + PATHS[protocol], json=request)
    return response.content if streaming else json.dumps(response.json()).encode()


def read_reply(protocol, streaming, body, block_size):
    """As the gateway does, but without its net for any error."""
    adapter, reply, parts = ADAPTERS[protocol], Reply(), []
    framing, read = adapter.framing() if streaming else WholeBody(), adapter.reader(reply)
    try:
        for start in range(0, len(body), block_size):
            for payload in framing.feed(body[start : start + block_size]):
                read(payload)
            parts += reply.take_parts()
        for payload in framing.finish():
            read(payload)
    except (ModelFailure, ValueError):
        return None
    parts += reply.take_parts(last=True)
    calls = reply.tool_calls()
    msgspec.json.encode([parts, calls, reply.usage, reply.provider_data])  # or it could not be stored
    text = text_and_reasoning(parts, reply.thought_aloud)[0]
    return reply.complete, text, [(call.name, json.loads(call.arguments)) for call in calls]


@pytest.mark.parametrize("streaming", [True, False])
@pytest.mark.parametrize("protocol", ADAPTERS)
def test_a_models_reply_reads_alike_however_it_is_damaged_and_cut(protocol, streaming):
    body, outcomes = recorded(protocol, streaming), Counter()
    complete, _, calls = read_reply(protocol, streaming, body, 7)
    assert complete and len(calls) == 2
    for rng in generators(200):
        bad = damaged(rng, body)
        whole = read_reply(protocol, streaming, bad, len(bad) + 1)
        assert whole == read_reply(protocol, streaming, bad, rng.randint(1, 200)), bad
        outcomes[whole is None] += 1
    assert outcomes[True] and outcomes[False]


def test_a_damaged_skill_is_read_or_refused():
    files, outcomes = {"a/SKILL.md": manifest(), "a/references/条款.md": b"terms" * 20}, Counter()
    for rng in generators(500):
        for data in damaged_bytes(rng, zip_of(files)), zip_of(files | {"a/SKILL.md": damaged_bytes(rng, manifest())}):
            try:
                outcomes["SKILL.md" in read_bundle([("a.zip", data)]).files] += 1
            except (Invalid, TooLarge):
                outcomes["refused"] += 1
    assert set(outcomes) == {True, "refused"}


async def test_a_damaged_evidence_bundle_is_refused_even_with_a_good_seal(server, user, auditor, thread, model):
    model.will([use("write_file", name="a.md", content="x")])
    user.say(thread, "go")
    bundle = auditor.get(f"/audit/threads/{thread}/bundle").content
    key = PublicKey(auditor.get("/audit/evidence/public-key").text.strip())
    connection = await connect(server.database_url)
    signer = Signer(await read_keys(connection, server.data_dir / "keys" / "master.key"))
    await connection.close()
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[MANIFEST] = json.dumps(json.loads(members[MANIFEST])).encode()

    def inspected(unsealed):
        seal = signer.sign(seal_message(sha256(unsealed).hexdigest())).encode()
        with contextlib.suppress(EvidenceError):
            found = inspect_bundle(io.BytesIO(unsealed + seal), key)
            return found.manifest.thread_id, found.manifest.version, found.checkpoint
        return None

    truth, outcomes = inspected(bundle[:-SEAL_BYTES]), Counter()
    for rng in generators(200):
        name = rng.choice([EVENTS, MANIFEST])
        outcomes[inspected(damaged_bytes(rng, bundle[:-SEAL_BYTES]))] += 1
        outcomes[inspected(zip_of(members | {name: damaged(rng, members[name])}))] += 1
    assert truth and set(outcomes) == {truth, None}


def test_a_damaged_request_of_a_standard_client_is_translated_or_refused():
    picture = {"image_url": {"url": "data:image/png;base64,QQ=="}, "source": {"type": "data", "value": "QQ=="}}
    parts = [{"type": "text", "text": "b"}, {"type": "image", **picture}]
    said = [("system", "s"), ("user", "a"), ("assistant", "ok"), ("user", parts)]
    messages = [{"id": role, "role": role, "content": content} for role, content in said]
    resume = [{"interruptId": "0" * 32, "status": "resolved", "payload": {"approved": True}}]
    body = json.dumps({"model": "m", "threadId": "t", "runId": "r", "messages": messages, "resume": resume}).encode()

    def as_agui(data):
        run = msgspec.json.decode(data, type=RunAgentInput)
        assert all(entry.answer() for entry in run.resume or ())
        return run.conversation(None)

    for translate in as_agui, lambda data: msgspec.json.decode(data, type=ChatRequest).conversation():
        outcomes = Counter()
        for rng in generators(500):
            try:
                outcomes[translate(damaged_lines(rng, body)).latest.role] += 1
            except (Invalid, msgspec.DecodeError):
                outcomes["refused"] += 1
        assert set(outcomes) == {"user", "refused"}
