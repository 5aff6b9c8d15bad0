import io
import json
import os
import subprocess
import tracemalloc
import zipfile
from html.parser import HTMLParser
from uuid import uuid4

import pytest

from app.content.large_files import LargeFiles
from app.content.reading import Document
from app.database.connections import connect
from app.evidence import inspection
from app.evidence.archive import sealed_zip
from app.evidence.export import Bundles
from app.evidence.inspection import inspect_bundle
from app.evidence.signing import EvidenceError, PublicKey, Signer
from app.log.keys import read_keys
from domain.errors import Conflict, Unavailable
from domain.thread.events import FileUploaded, ThreadRenamed
from tests.support.evidence import grow, rehash
from tests.support.model import use
from tests.support.nodes import new_thread
from tests.support.postgres import tamper
from tests.support.server import LOBSTER

HOSTILE = "机密 <script>alert(1)</script><img src=//x onerror=y></pre>"


@pytest.fixture
def bundle(server, user, auditor, thread, model):
    user.create("/threads", title="another thread's title")
    model.will([use("write_file", name="a.html", content=HOSTILE)])
    user.say(thread, HOSTILE)
    return auditor.get(f"/audit/threads/{thread}/bundle").raise_for_status().content


@pytest.fixture
def key(auditor):
    return PublicKey(auditor.get("/audit/evidence/public-key").text.strip())


@pytest.fixture
async def signer(server):
    connection = await connect(server.database_url)
    yield Signer(await read_keys(connection, server.data_dir / "keys" / "master.key"))
    await connection.close()


def members(bundle):
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


async def sealed(signer, contents):
    async def each():
        for member in contents.items():
            yield member

    return io.BytesIO(b"".join([part async for part in sealed_zip(signer, each())]))


async def exporting(node, thread_id):
    bundles = Bundles(node.log, node.checkpoints, node.blobs, node.requests, node.workspace.large_files)
    return await bundles.export(thread_id)


async def export(node, thread_id):
    return io.BytesIO(b"".join([part async for part in await exporting(node, thread_id)]))


async def thread_with_file(node, data):
    stream = await new_thread(node)
    content, _ = await node.workspace.store(stream, data, Document.of("application/octet-stream", ""))
    await stream.change(lambda change: change.add(FileUploaded(uuid4(), 1, content)))
    return stream


def test_a_bundle_holds_the_thread_and_verifies_with_the_public_key_alone(bundle, key, auditor, thread, tmp_path):
    held = members(bundle)
    calls = auditor.all("/audit/calls", thread_id=thread)
    sent = [auditor.get(f"/audit/calls/{call['id']}/request").content for call in calls]
    assert [body for name, body in held.items() if name.startswith("requests/")] == sent
    assert [body for name, body in held.items() if name.startswith("files/")] == [HOSTILE.encode()]
    hashes = [json.loads(line)["hash"] for line in held["events.jsonl"].splitlines()]
    assert hashes == [event["hash"] for event in auditor.all(f"/audit/threads/{thread}/events")]
    assert b"another thread" not in b"".join(held.values())
    assert "audit.bundle_exported" in [entry["action"] for entry in auditor.all("/audit/log", resource_id=thread)]

    for content, status, told in (bundle, 0, "rests on the server's signature"), (bundle[:-1], 1, "NOT intact"):
        (file := tmp_path / "evidence.zip").write_bytes(content)
        command = [LOBSTER, "verify", file, "--public-key", key.hex]
        result = subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, text=True)
        assert (result.returncode, told in result.stdout, result.stderr) == (status, True, "")


def test_flipping_any_byte_fails_the_check(bundle, key):
    inspect_bundle(io.BytesIO(bundle), key)
    for at in range(len(bundle)):
        flipped = bytearray(bundle)
        flipped[at] ^= 0x20
        with pytest.raises(EvidenceError):
            inspect_bundle(io.BytesIO(flipped), key)


def test_the_report_shows_markup_as_text(bundle):
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(members(bundle)["report.html"].decode())
    assert HOSTILE in texts
    assert not tags & {"script", "img", "a", "link", "iframe", "form"}


async def test_even_the_signer_cannot_change_what_the_checkpoint_covers(bundle, signer, monkeypatch):
    held = members(bundle)
    lines, manifest = held["events.jsonl"].splitlines(keepends=True), json.loads(held["manifest.json"])
    request = next(name for name in held if name.startswith("requests/"))
    said = next(line for line in lines if b"message.added" in line)
    withheld = json.dumps(json.loads(said) | {"sealed": None}).encode() + b"\n"
    shorter = json.dumps(manifest | {"version": len(lines) - 1}).encode()
    forgeries = {
        "Version 3 is missing": held | {"events.jsonl": b"".join(lines[:2] + lines[3:])},
        "does not match its digest": held | {"events.jsonl": b"".join(lines).replace(b"alert", b"other")},
        "lacks the content of version": held | {"events.jsonl": b"".join(lines).replace(said, withheld)},
        "not in its checkpoint": held | {"events.jsonl": b"".join(lines[:-1]), "manifest.json": shorter},
        "not the request that was recorded": held | {request: b"{}"},
        "lacks files/": {name: content for name, content in held.items() if not name.startswith("files/")},
        "malformed": held | {"manifest.json": b"[" * 100_000},
    }
    inspect_bundle(await sealed(signer, held), signer.public_key)
    for told, forged in forgeries.items():
        with pytest.raises(EvidenceError, match=told):
            inspect_bundle(await sealed(signer, forged), signer.public_key)

    for limit, told in ("MAX_JSON_BYTES", "malformed"), ("MAX_UNPACKED_BYTES", "unpacks to more"):
        monkeypatch.setattr(inspection, limit, 100_000)
        with pytest.raises(EvidenceError, match=told):
            inspect_bundle(await sealed(signer, held | {"events.jsonl": b" " * 10**7 + lines[0]}), signer.public_key)


def test_an_erased_thread_still_has_a_bundle_that_verifies(bundle, server, auditor, thread, key):
    server.admin.ok("POST", f"/admin/threads/{thread}/erase", json={"reason": "asked"})
    erased = auditor.get(f"/audit/threads/{thread}/bundle").content
    assert inspect_bundle(io.BytesIO(erased), key).erased
    assert set(members(erased)) == {"events.jsonl", "manifest.json", "report.html"}
    assert b"alert" not in b"".join(members(erased).values())


def test_a_lost_file_is_declared(bundle, server, auditor, thread, key):
    [blob] = (server.data_dir / "blobs").glob(f"*/{thread.replace('-', '')}/*")
    aside = blob.rename(blob.with_name("aside"))
    lacking = auditor.get(f"/audit/threads/{thread}/bundle").content
    aside.rename(blob)
    assert inspect_bundle(io.BytesIO(lacking), key).manifest.unavailable == [f"files/{blob.name}"]


async def test_a_thread_that_was_changed_is_not_exported(node, database):
    stream = await grow(node, 250)
    await grow(node, 300)
    assert inspect_bundle(await export(node, stream.id), node.checkpoints.signer.public_key).manifest.version == 250
    tamper(database, "update events set state = state || 'x' where notification_id = 120")
    with pytest.raises(EvidenceError, match="Version 120"):
        await export(node, stream.id)
    rehash(database, stream.id)
    with pytest.raises(EvidenceError, match="not what was signed"):
        await export(node, stream.id)


async def test_a_slow_reader_keeps_neither_a_large_file_nor_many_large_events_in_memory(node):
    stream = await thread_with_file(node, data := os.urandom(12 << 20))
    await stream.change(lambda change: change.add(*[ThreadRenamed("x" * 400_000)] * 30))
    await node.views.settled()
    tracemalloc.start()
    try:
        held = [tracemalloc.get_traced_memory()[0] async for _ in await exporting(node, stream.id)]
    finally:
        tracemalloc.stop()
    assert max(held) < len(data)
    bundle = await export(node, stream.id)
    assert inspect_bundle(bundle, node.checkpoints.signer.public_key).manifest.version == 32
    assert data in members(bundle.getvalue()).values()


async def test_a_server_with_no_room_for_a_file_does_not_sign_that_it_is_lost(node):
    stream = await thread_with_file(node, bytes(2 << 20))
    node.workspace.large_files = LargeFiles(max_spooled_bytes=0)
    with pytest.raises(Unavailable, match="no room"):
        await export(node, stream.id)


async def test_an_erasure_ends_a_download_that_is_under_way(node):
    stream = await thread_with_file(node, b"a file")
    content = await exporting(node, stream.id)
    await node.erasure.erase("thread", stream.id, uuid4(), "asked")
    with pytest.raises(Conflict, match="erased during the export"):
        await anext(content)


def test_only_auditors_read_evidence_and_each_read_is_logged(server, user, thread):
    auditor = server.new_account("auditor")
    for path in "/evidence", "/evidence/public-key", "/evidence/checkpoint", f"/threads/{thread}/bundle":
        assert [client.get("/audit" + path).status_code for client in (user, server.admin, auditor)] == [403, 403, 200]
    assert auditor.refused("GET", f"/audit/threads/{uuid4()}/bundle") == (404, "thread.not_found")
    actions = {e["action"] for e in auditor.ok("GET", "/audit/log")["items"] if e["actor_id"] == auditor.id}
    assert actions >= {"audit.evidence_read", "audit.public_key_read", "audit.checkpoint_read", "audit.bundle_exported"}

    assert server.run("verify").returncode == 0
    state = auditor.ok("GET", "/audit/evidence")
    assert (state["verification"]["faults"], state["restores"]) == (0, [])
    assert state["checkpoint"]["size"] >= state["verification"]["events"] > 0
