import asyncio
import json
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from uuid import uuid4

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from app.evidence.syslog import Syslog
from domain.evidence.statements import Checkpoint
from domain.evidence.syslog import SyslogReceiver
from tests.support.postgres import query


def messages(framed):
    while framed:
        length, _, framed = framed.partition(b" ")
        message, framed = framed[: int(length)], framed[int(length) :]
        priority, _, _, app, _, subject, _, text = message.decode().split(" ", 7)
        assert (priority, app) == ("<110>1", "lobster")
        yield subject, text


@pytest.fixture
def tls(tmp_path):
    """A receiver's context, and its self-signed certificate."""
    key, name, now = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=siem"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    certificate = builder.sign(key, None).public_bytes(Encoding.PEM)
    (file := tmp_path / "siem.pem").write_bytes(
        certificate + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context, certificate.decode()


async def test_a_receiver_gets_the_trail_and_the_checkpoint_once_it_is_trusted_and_no_text(node, database, tls):
    deliveries, (context, certificate) = asyncio.Queue(), tls

    async def receive(reader, writer):
        deliveries.put_nowait(await reader.read())
        writer.close()

    async with await asyncio.start_server(receive, "127.0.0.1", 0, ssl=context) as listener:
        port = listener.sockets[0].getsockname()[1]
        receiver = await node.catalogue.create(uuid4(), SyslogReceiver("siem", "127.0.0.1", port), None)
        await node.audit.record(actor_id := uuid4(), "thread.erased", None, reason="zanzibar")
        checkpoint = await node.checkpoints.advance()
        syslog = Syslog(node.catalogue, node.views, node.checkpoints.signer)
        await syslog.forward()
        assert query(database, "select position from syslog_cursors") == [(0,)]
        await node.catalogue.update(SyslogReceiver, receiver.id, {"ca_certificate": certificate}, None)
        query(database, "update syslog_cursors set claimed_until = now()")
        await syslog.forward()
        framed = await deliveries.get()
        await syslog.forward()  # nothing is new
        await node.audit.record(None, "auth.signed_in", None)
        await syslog.forward()
        later = [json.loads(text)["action"] for subject, text in messages(await deliveries.get()) if subject == "audit"]

    *trail, (_, line) = messages(framed)
    assert [json.loads(text)["action"] for _, text in trail] == [
        "syslog_receiver.created",
        "thread.erased",
        "syslog_receiver.changed",
    ]
    assert json.loads(trail[1][1])["actor_id"] == str(actor_id)
    assert syslog.signer.public_key.read(Checkpoint, line, "syslog") == checkpoint
    assert b"zanzibar" not in framed
    assert later == ["auth.signed_in"]
