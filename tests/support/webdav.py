"""A real WebDAV server over a folder. Its root is `/文档 库`, beside which lies a share that is none of Lobster's."""

import threading
from urllib.parse import quote

from cheroot.wsgi import Server
from wsgidav.wsgidav_app import WsgiDAVApp

USERNAME, PASSWORD = "li", "dav pass phrase"


class DavServer:
    def __init__(self, folder):
        self.outside, self.root = folder, folder / "文档 库"
        self.root.mkdir(parents=True)
        self.requests = []
        self.drops_answer_to = None
        """A method that is carried out, and then answered by a gateway's 504."""
        self._app = WsgiDAVApp(
            {
                "provider_mapping": {"/": str(folder)},
                "simple_dc": {"user_mapping": {"*": {USERNAME: {"password": PASSWORD}}}},
                "http_authenticator": {"accept_digest": False, "default_to_digest": False},
                "logging": {"enable": False},
                "verbose": 0,
            }
        )
        self._server = Server(("127.0.0.1", 0), self._serve, numthreads=4)
        self._server.expiration_interval = 0.02
        self._server.prepare()
        self.url = f"http://127.0.0.1:{self._server.bind_addr[1]}/{quote(self.root.name)}"
        threading.Thread(target=self._server.serve, daemon=True).start()

    def put(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def text(self, path):
        return (self.root / path).read_text()

    def close(self):
        self._server.stop()

    def _serve(self, environ, start_response):
        self.requests.append(method := environ["REQUEST_METHOD"])
        if method != self.drops_answer_to:
            return self._app(environ, start_response)
        list(self._app(environ, lambda *_: None))
        start_response("504 Gateway Timeout", [("content-length", "0")])
        return []
