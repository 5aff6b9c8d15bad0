"""An embedding server for which a text is about whichever of a few subjects it names, in either language."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUBJECTS = [("hotel", "住宿"), ("password", "密码"), ("fire", "火灾")]


class EmbeddingServer:
    def __init__(self):
        self.texts, self.keys = [], set()
        self.status = 200
        self.refuses = None
        """A word that makes a request fail with 400."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Exchange)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        owner = self.server.owner
        texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        owner.texts += texts
        owner.keys.add(self.headers["authorization"])
        vectors = [[float(any(word in text.lower() for word in words)) for words in SUBJECTS] for text in texts]
        refused = owner.refuses and owner.refuses in "".join(texts)
        self.send_response(404 if self.path != "/v1/embeddings" else 400 if refused else owner.status)
        self.end_headers()
        entries = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        self.wfile.write(json.dumps({"data": entries[::-1]}).encode())

    def log_message(self, *_):
        pass
