import re
import signal
from contextlib import closing
from io import BytesIO
from uuid import uuid4

import pytest
from openpyxl import Workbook

from tests.support.model import use
from tests.support.tools import offered
from tests.support.waiting import PATIENCE_S, eventually
from tests.support.webdav import PASSWORD, USERNAME, DavServer


@pytest.fixture
def new_base(server):
    made = []

    def create(**fields):
        made.append(server.admin.create("/admin/knowledge-bases", name=uuid4().hex, **fields))
        return made[-1]

    yield create
    for base in made:
        server.admin.delete(f"/admin/knowledge-bases/{base}")


def settled(client, base):
    def documents():
        listed = client.all(f"/knowledge-bases/{base}/documents")
        return all(document["status"] in ("ready", "failed") for document in listed) and listed

    return eventually(documents)


def upload(client, base, name, data):
    client.ok("POST", f"/knowledge-bases/{base}/documents", files={"file": (name, data)})
    return settled(client, base)[0]


def found(client, query):
    return client.ok("POST", "/knowledge/search", json={"query": query})["items"]


def test_an_answer_cites_a_passage_that_opens_while_access_lasts(server, user, thread, model, new_base):
    base = new_base(readers={"user_ids": [user.id]})
    user.say(thread, "hello")
    assert "search_knowledge" not in offered(model)
    book = Workbook()
    book.active.title = "住宿"
    book.active.append(["上海", "每晚六百元"])
    book.save(data := BytesIO())
    document = upload(server.admin, base, "差旅.xlsx", data.getvalue())
    model.will([use("search_knowledge", query="上海住宿标准是多少")], ["六百元"])
    user.say(thread, "上海住宿？")
    [result] = [text for role, text in user.transcript(thread) if role == "tool"]
    [mark] = re.findall(r"^\[kb:([0-9a-f]{8}-\d+)\] 差旅.xlsx · Sheet 住宿$", result, re.MULTILINE)
    cited = user.ok("GET", f"/knowledge/citations/{mark}")
    assert (cited["document_id"], cited["place"]) == (document["id"], {"kind": "sheet", "name": "住宿"})
    assert "每晚六百元" in cited["text"]
    download = f"/knowledge-bases/{base}/documents/{document['id']}/download"
    assert user.get(download).content == data.getvalue()
    for wrong in (mark + "9", mark[:-1] + "0", "nonsense"):
        assert user.refused("GET", f"/knowledge/citations/{wrong}") == (404, "passage.not_found")
    server.admin.ok("PATCH", f"/admin/knowledge-bases/{base}", json={"readers": {}})
    assert user.refused("GET", f"/knowledge/citations/{mark}") == (404, "passage.not_found")
    assert user.get(download).status_code == server.admin.get(download).status_code == 404


def test_roles_and_departments_with_their_descendants_may_search(server, user, new_base):
    admin, outsider, role = server.admin, server.new_account(), uuid4().hex
    top = admin.create("/admin/departments", name=uuid4().hex)
    below = admin.create("/admin/departments", name=uuid4().hex, parent_id=top)
    admin.create("/admin/roles", name=role, permissions=["chat:use"])
    admin.ok("PATCH", f"/admin/users/{user.id}", json={"department_id": below})
    upload(admin, by_department := new_base(readers={"department_ids": [top]}), "department.txt", b"quokka")
    upload(admin, new_base(readers={"roles": [role]}), "role.txt", b"quokka")
    assert [item["document_name"] for item in found(user, "quokka")] == ["department.txt"]
    assert [item["document_name"] for item in found(server.new_account(role), "quokka")] == ["role.txt"]
    assert found(outsider, "quokka") == found(admin, "quokka") == []
    path, file = f"/knowledge-bases/{by_department}/documents", {"file": ("a.txt", b"a")}
    assert (user.refused("POST", path, files=file)[0], outsider.refused("GET", path)[0]) == (403, 404)


def test_an_agent_narrows_the_search_and_never_widens_it(server, user, model, new_base):
    listed, unlisted = (new_base(readers={"user_ids": [user.id]}) for _ in range(2))
    for base, name in ((listed, "listed"), (unlisted, "other"), (closed := new_base(), "closed")):
        upload(server.admin, base, name, b"wombat")
    model_id = server.new_model(model)
    fields = {"name": uuid4().hex, "system_prompt": "Help.", "model_id": model_id, "visibility": "everyone"}
    agent = server.admin.create("/agents", **fields, knowledge_base_ids=[listed, closed])
    model.will([use("search_knowledge", query="wombat")], ["ok"])
    user.say(user.create("/threads", agent_id=agent), "wombat?")
    assert re.findall(r"\[kb:.*\] (.*)", model.last_heard("tool")[0]) == ["listed"]
    server.admin.delete(f"/agents/{agent}")
    server.admin.delete(f"/admin/models/{model_id}")


def test_a_personal_base_is_its_owners_alone_and_says_why_a_document_failed(server, user):
    base = user.create("/knowledge-bases", name="mine")
    path = f"/knowledge-bases/{base}"
    assert user.refused("POST", f"{path}/documents", files={"file": ("a.txt", b"")})[1] == "file.empty"
    broken = upload(user, base, "broken.pdf", b"%PDF-1.7 and no more")
    assert (broken["status"], broken["failure"]["code"]) == ("failed", "file.damaged")
    assert user.ok("POST", f"{path}/documents/{broken['id']}/retry")["failure"] is None
    note = upload(user, base, "note.txt", b"numbat")
    progress = {"documents": 2, "waiting": 0, "failed": 1, "passages": 1, "indexed": 1, "embedded": 0}
    assert user.ok("GET", f"{path}/progress") == progress
    assert server.admin.refused("GET", f"{path}/documents")[0] == server.admin.refused("DELETE", path)[0] == 404
    assert user.refused("POST", "/knowledge/search", json={"query": "a" * 501}) == (413, "search.too_long")
    assert user.ok("PATCH", path, json={"name": "notes"})["name"] == "notes"
    assert len(found(user, "numbat")) == 1
    user.ok("DELETE", f"{path}/documents/{note['id']}")
    assert found(user, "numbat") == []
    user.ok("DELETE", path)
    assert user.all("/knowledge-bases") == []
    assert "numbat" not in server.output


def test_a_folder_is_synced_by_etag_and_an_unreachable_one_removes_nothing(server, new_base, tmp_path):
    def sync():
        admin.ok("POST", path)
        return eventually(lambda: not (state := admin.ok("GET", path))["requested"] and state["last"])

    admin = server.admin
    with closing(DavServer(tmp_path)) as dav:
        for name in ("same.txt", "制度/changed.txt", "gone.txt", "~$open.docx"):
            dav.put(name, "first")
        dav.put("empty.txt", "")
        account = {"folder_url": dav.url, "folder_username": USERNAME, "folder_password": PASSWORD}
        base = new_base(**account, readers={"user_ids": [admin.id]})
        path = f"/knowledge-bases/{base}/sync"
        first = eventually(lambda: admin.ok("GET", path)["last"])  # by the schedule
        assert (first["added"], [one["path"] for one in first["skipped"]]) == (3, ["empty.txt"])
        upload(admin, base, "uploaded.txt", b"by hand")
        dav.put("制度/changed.txt", "second dingo")
        for name in ("gone.txt", "empty.txt"):
            (dav.root / name).unlink()
        dav.requests.clear()
        second = sync()
        assert (second["added"], second["removed"], dav.requests.count("GET")) == (1, 2, 1)
    assert sync()["failure"]
    documents = settled(admin, base)
    assert [document["path"] for document in documents] == ["制度/changed.txt", None, "same.txt"]
    assert [item["document_name"] for item in found(admin, "dingo")] == ["changed.txt"]
    assert admin.refused("DELETE", f"/knowledge-bases/{base}/documents/{documents[0]['id']}")[1] == "document.synced"
    moved = admin.refused("PATCH", f"/admin/knowledge-bases/{base}", json={"folder_url": dav.url + "/other"})
    assert moved[1] == "knowledge_base.password_required"


def test_an_interrupt_stops_a_node_that_is_indexing_and_the_next_start_goes_on(own_server):
    admin, text = own_server.admin, "".join(f"# Rule {n}\nThe code is z{n}q.\n" for n in range(6000))
    base = admin.create("/admin/knowledge-bases", name="rules", readers={"everyone": True})
    admin.ok("POST", f"/knowledge-bases/{base}/documents", files={"file": ("rules.md", text)})
    eventually(lambda: admin.ok("GET", f"/knowledge-bases/{base}/progress")["indexed"])
    own_server.process.send_signal(signal.SIGINT)
    assert own_server.process.wait(PATIENCE_S) == 0
    own_server.start()
    assert settled(admin, base)[0]["status"] == "ready"
    assert found(admin, "z5999q")[0]["section"] == "Rule 5999"
