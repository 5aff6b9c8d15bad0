"""The test buttons of outside services."""

import socket
from contextlib import closing, contextmanager
from uuid import uuid4

from tests.knowledge.embeddings import SUBJECTS, EmbeddingServer
from tests.support.feishu import Feishu
from tests.support.server import unused_port
from tests.support.webdav import DavServer


@contextmanager
def saved(admin, kinds, **fields):
    path = f"/admin/{kinds}/{admin.create(f'/admin/{kinds}', name=uuid4().hex, **fields)}"
    try:
        yield path
    finally:
        admin.ok("DELETE", path)


def test_feishu_passes_only_with_the_right_secret(server, user):
    admin = server.admin
    with Feishu() as feishu, saved(admin, "feishu-providers", enabled=False, **feishu.settings) as path:
        admin.ok("POST", f"{path}/test")
        assert user.refused("POST", f"{path}/test")[0] == 403
        admin.ok("PATCH", path, json={"client_secret": "wrong"})
        reply = admin.post(f"{path}/test")
        assert reply.status_code == 400 and "20002" in reply.text
    assert admin.refused("POST", f"{path}/test")[0] == 404


def test_an_embedding_model_is_tried_with_its_key_before_it_is_turned_on(server, auditor):
    admin, fields = server.admin, {"model": "bge", "api_key": "hush", "enabled": False}
    with closing(EmbeddingServer()) as model, saved(admin, "embedding-models", base_url=model.url, **fields) as path:
        assert admin.ok("POST", f"{path}/test") == {"dimensions": len(SUBJECTS)}
        assert model.keys == {"Bearer hush"}
        model.status = 401
        assert admin.refused("POST", f"{path}/test") == (400, "model.unauthorized")
    assert len(auditor.all("/audit/log", action="embedding_model.tested", resource_id=path[-36:])) == 2


def test_a_syslog_receiver_is_sent_a_message(server):
    admin = server.admin
    with saved(admin, "syslog-receivers", host="127.0.0.1", port=(port := unused_port()), tls=False) as path:
        assert admin.refused("POST", f"{path}/test") == (400, "syslog.unreachable")
        with socket.create_server(("127.0.0.1", port)) as listener:
            admin.ok("POST", f"{path}/test")
            heard = b""
            while b" lobster - test - " not in heard:  # the audit trail may come first
                with listener.accept()[0] as connection, connection.makefile("rb") as stream:
                    heard = stream.read()


def test_the_document_system_passes_if_it_asks_for_an_account(own_server, tmp_path):
    admin, path = own_server.admin, "/admin/document-system"
    assert admin.refused("POST", f"{path}/test") == (400, "oa.no_address")
    with closing(DavServer(tmp_path / "dav")) as dav:
        admin.ok("PATCH", path, json={"url": dav.url.rstrip("/") + "/{username}"})
        admin.ok("POST", f"{path}/test")
    assert admin.refused("POST", f"{path}/test") == (400, "oa.unreachable")
