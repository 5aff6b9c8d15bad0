import asyncio
import json
from uuid import uuid4

import pytest

from app.evidence.syslog import Syslog
from domain.evidence.statements import Checkpoint
from domain.evidence.syslog import SyslogReceiver
from tests.support.postgres import query
from tests.support.tls import self_signed


def messages(framed):
    while framed:
        length, _, framed = framed.partition(b" ")
        message, framed = framed[: int(length)], framed[int(length) :]
        priority, _, _, app, _, subject, _, text = message.decode().split(" ", 7)
        assert (priority, app) == ("<110>1", "lobster")
        yield subject, text


async def test_a_receiver_gets_the_trail_and_the_checkpoint_once_it_is_trusted_and_no_text(node, database, tmp_path):
    deliveries, (context, certificate) = asyncio.Queue(), self_signed(tmp_path / "siem.pem")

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
        await node.catalogue.update(SyslogReceiver, receiver.id, {"ca_certificate": "# 内部\n" + certificate}, None)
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


@pytest.mark.parametrize(("field", "flagged"), [("host", True), ("port", True), ("tls", True), ("name", False)])
def test_auditors_are_pointed_to_a_change_of_where_the_trail_goes(field, flagged):
    receiver = SyslogReceiver("siem", "127.0.0.1")
    assert receiver.is_flagged(receiver, frozenset({field})) == flagged
