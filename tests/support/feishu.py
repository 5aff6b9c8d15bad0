"""A stand-in for Feishu's three sign-in endpoints, written from their documentation."""

import hashlib
import json
import threading
from base64 import urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import uuid4

CLIENT = {"client_id": "cli_a1", "client_secret": "feishu-secret"}


class Feishu(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.scanner = {"open_id": uuid4().hex, "tenant_key": "ours", "name": f"王芳{uuid4().hex[:6]}"}
        self.error, self.codes, self.tokens = 0, {}, set()
        urls = {f"{step}_url": f"http://127.0.0.1:{self.server_port}/{step}" for step in ("authorize", "token", "user")}
        self.settings = CLIENT | urls
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        url, feishu = urlsplit(self.path), self.server
        if url.path == "/authorize":  # as if the QR code were scanned at once
            asked = feishu.codes[code := uuid4().hex] = dict(parse_qsl(url.query))
            self.send_response(302)
            self.send_header(
                "location", f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            )
            self.end_headers()
        elif feishu.error or self.headers["authorization"].removeprefix("Bearer ") not in feishu.tokens:
            self._answer(code=feishu.error or 20005)
        else:
            self._answer(code=0, data=feishu.scanner)

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["content-length"])))
        asked = self.server.codes.pop(sent["code"], {})
        challenge = urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).rstrip(b"=").decode()
        expected = {"grant_type": "authorization_code", "redirect_uri": asked.get("redirect_uri")}
        if not CLIENT.items() <= sent.items():
            self._answer(400, code=20002)
        elif not asked:
            self._answer(400, code=20003)
        elif challenge != asked.get("code_challenge") or not expected.items() <= sent.items():
            self._answer(code=20049)
        else:
            self.server.tokens.add(token := uuid4().hex)
            self._answer(code=0, access_token=token, token_type="Bearer", expires_in=7200)

    def _answer(self, status=200, **body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
