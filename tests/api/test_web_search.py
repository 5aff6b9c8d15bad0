import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest

from tests.support.tls import self_signed
from tests.support.tools import call_tool, offered

RESULTS = {"results": [{"title": "大龙虾", "url": "https://example.org/a", "content": "一种\n甲壳动物", "score": 1}]}


class Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        self.server.heard.append((self.path, self.headers["authorization"], body))
        status, reply = self.server.reply
        self.send_response(status)
        self.send_header("location", "/elsewhere")
        self.end_headers()
        self.wfile.write(reply.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service(server):
    with HTTPServer(("127.0.0.1", 0), Exchange) as service:
        service.heard, service.reply = [], (200, json.dumps(RESULTS))
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        configure(server, url=f"http://127.0.0.1:{service.server_port}/", provider="searxng")
        yield service
        configure(server, url=None, api_key=None, ca_certificate=None)
        service.shutdown()


def configure(server, **fields):
    return server.admin.ok("PATCH", "/admin/web-search", json=fields)


def test_it_is_off_until_configured(user, thread, model):
    assert call_tool(user, thread, model, "web_search", query="x")[0] == "error"
    assert "web_search" not in offered(model)


def test_each_provider_is_asked_in_its_own_way(server, service, user, thread, model):
    found = "ok", "大龙虾\nhttps://example.org/a\n一种 甲壳动物"
    assert call_tool(user, thread, model, "web_search", query="龙虾 & 蟹") == found
    assert "tvly" not in str(configure(server, provider="tavily", api_key="tvly-key").values())
    assert call_tool(user, thread, model, "web_search", query="龙虾") == found
    (path, _, form), (_, authorization, body) = service.heard
    assert (path, parse_qs(form)) == ("/search", {"q": ["龙虾 & 蟹"], "format": ["json"]})
    assert (authorization, json.loads(body)["query"]) == ("Bearer tvly-key", "龙虾")
    moved = {"url": "http://127.0.0.1:1"}
    assert server.admin.refused("PATCH", "/admin/web-search", json=moved)[1] == "web_search.key_required"


def test_a_query_that_would_be_masked_is_not_sent(service, user, thread, model):
    assert call_tool(user, thread, model, "web_search", query=f"about {thread}")[0] == "error"
    assert service.heard == []


@pytest.mark.parametrize(
    ("reply", "told"), [((403, ""), "search.formats"), ((307, ""), "307"), ((200, "<"), "not a list")]
)
def test_a_failure_is_explained(server, service, reply, told):
    service.reply = reply
    assert told in server.admin.post("/admin/web-search/test").text and len(service.heard) == 1


def test_a_certificate_may_carry_a_comment_in_chinese(server, service, tmp_path):
    configure(server, ca_certificate="# 内部\n" + self_signed(tmp_path / "ca.pem")[1])
    server.admin.ok("POST", "/admin/web-search/test")
    assert len(service.heard) == 1


def test_a_mistyped_ip_address_is_explained(server, service):
    configure(server, url="http://127.0.0.256")
    assert "address is not valid" in server.admin.post("/admin/web-search/test").text
