from contextlib import closing
from urllib.parse import quote

import pytest

from tests.support.model import use
from tests.support.tools import offered
from tests.support.webdav import PASSWORD, USERNAME, DavServer


def test_the_tools_are_off_until_there_is_an_address(user, thread, model):
    user.say(thread, "go")
    assert not [name for name in offered(model) if "_oa" in name]
    assert user.ok("GET", "/oa/account") == {"url": None, "username": None}


def test_a_document_is_found_fetched_edited_and_overwritten_after_approval(server, oa, call):
    oa.put("公文/2026/放假 通知.txt", "五月一日放假")
    assert call("list_oa") == ("ok", "公文/")
    assert call("search_oa", words="通知 2026")[1].startswith("公文/2026/放假 通知.txt (18 bytes")
    assert "now as 放假 通知.txt" in call("read_from_oa", path="/公文/2026/放假 通知.txt")[1]
    assert "already" in call("read_from_oa", path="/公文/2026/放假 通知.txt")[1]
    call("edit_file", name="放假 通知.txt", old="一", new="四")
    save = {"name": "放假 通知.txt", "path": "公文/2026/放假 通知.txt"}
    assert "exists already" in call("save_to_oa", **save)[1]
    assert call("save_to_oa", **save, mode="overwrite", approved=True)[0] == "ok"
    assert oa.text(save["path"]) == "五月四日放假"
    assert not [text for text in ("放假", quote("放假"), PASSWORD) if text in server.output]


def test_a_change_made_while_the_approval_waits_is_not_overwritten(oa, call, user, thread, model):
    oa.put("a.txt", "one")
    call("read_from_oa", path="a.txt")
    model.will([use("save_to_oa", name="a.txt", path="a.txt", mode="overwrite")])
    [request] = user.say(thread, "go").of("pending_request")
    oa.put("a.txt", "two")
    user.resolve(thread, request, "approve")
    assert "changed since" in model.last_heard("tool")[-1] and "PUT" not in oa.requests


def test_a_write_with_no_answer_is_unknown_and_the_next_needs_approval(oa, call):
    call("write_file", name="a.md", content="x")
    oa.drops_answer_to = "PUT"
    assert call("save_to_oa", name="a.md", path="新.md")[0] == "unknown"
    assert "exists already" in call("save_to_oa", name="a.md", path="新.md", approved=True)[1]
    assert (oa.requests.count("PUT"), oa.text("新.md")) == (1, "x")


def test_a_model_cannot_reach_beyond_the_root(oa, call):
    (oa.outside / "other.txt").write_text("x")
    call("write_file", name="a.md", content="x")
    oa.requests.clear()
    assert call("list_oa", folder="..")[0] == call("read_from_oa", path="../other.txt")[0] == "error"
    assert call("save_to_oa", name="a.md", path="../a.md")[0] == "error"
    assert oa.requests == []


def test_an_account_is_checked_and_is_its_owners_alone(server, oa, user, call):
    other = server.new_account()
    login = {"url": oa.url, "username": USERNAME, "password": "wrong"}
    assert other.refused("PUT", "/oa/account", json=login) == (403, "oa.bad_account")
    assert other.ok("GET", "/oa/account") == {"url": oa.url, "username": None}
    assert user.ok("GET", "/oa/account") == {"url": oa.url, "username": USERNAME}
    user.ok("DELETE", "/oa/account")
    assert "enter their document system account" in call("list_oa")[1]
    user.ok("PUT", "/oa/account", json=login | {"password": PASSWORD})
    assert call("list_oa")[0] == "ok"


def test_a_password_is_never_sent_to_a_changed_address(server, oa, user, call, tmp_path):
    with closing(DavServer(tmp_path / "moved")) as moved:
        url = moved.url + "/{username}"
        server.admin.ok("PATCH", "/admin/document-system", json={"url": url})
        assert call("list_oa")[0] == "error" and user.ok("GET", "/oa/account")["username"] is None
        login = {"url": oa.url, "username": USERNAME, "password": PASSWORD}
        assert user.refused("PUT", "/oa/account", json=login) == (409, "oa.other_address")
        assert moved.requests == []
        moved.put(f"{USERNAME}/mine.txt", "")
        user.ok("PUT", "/oa/account", json=login | {"url": url})
        assert call("list_oa")[1].startswith("mine.txt")


@pytest.mark.parametrize(
    "url", ["ftp://127.0.0.1/", "http://a:b@127.0.0.1/", "http://127.0.0.1:x/", "http://:80", "http://127.0.0.1/dav\n"]
)
def test_an_unusable_address_is_refused(server, url):
    assert server.admin.refused("PATCH", "/admin/document-system", json={"url": url})[1] == "request.invalid"
