"""A model server that plays a script, and notes any request that a strict provider would refuse.

A reply is a list of steps: text, a delta as a dict, bytes to send as they are, an Event to wait for, or one
of the markers below.
"""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import NamedTuple
from uuid import uuid4

HANG = object()
"""Stay silent until the caller hangs up."""
DROP = object()
"""Close the connection without finishing."""


class Finish(NamedTuple):
    reason: str


class Refuse(NamedTuple):
    status: int
    message: str = "no"
    headers: dict = {}


def use(tool, raw=None, /, **arguments):
    """The step that calls a tool."""
    function = {"name": tool, "arguments": json.dumps(arguments) if raw is None else raw}
    return {"tool_calls": [{"id": f"call_{uuid4().hex[:8]}", "function": function}]}


def chunk(delta, reason=None, **more):
    return b"data: %b\n\n" % json.dumps({"choices": [{"delta": delta, "finish_reason": reason}], **more}).encode()


def faults_in(request):
    system, *messages = request["messages"]
    roles = [message["role"] for message in messages]
    if system["role"] != "system" or "system" in roles or roles[0] != "user" or roles[-1] == "assistant":
        yield f"the roles are out of place: {roles}"
    if {("user", "user"), ("assistant", "assistant"), ("tool", "user")} & set(pairwise(roles)):
        yield f"the roles do not alternate: {roles}"
    waiting = []
    for message in messages:
        if not message["content"] and "tool_calls" not in message:
            yield "a message is empty"
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                yield "a result answers no call"
            waiting = [id for id in waiting if id != message["tool_call_id"]]
        elif waiting:
            break
        for call in message.get("tool_calls", ()):
            waiting.append(call["id"])
            if not isinstance(json.loads(call["function"]["arguments"]), dict):
                yield "arguments are not an object"
    if waiting:
        yield "a call has no result"


class ScriptedModel:
    def __init__(self):
        self.replies = deque()
        self.otherwise = ["ok"]
        self.errand = ["A summary."]
        """The reply to a request that offers no tools."""
        self.max_bytes = None
        self.bodies, self.headers, self.faults = [], [], []
        self.hung_up = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Exchange)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def will(self, *replies):
        self.replies += replies

    @property
    def requests(self):
        return [json.loads(body) for body in self.bodies]

    def last_heard(self, role):
        return [message["content"] for message in json.loads(self.bodies[-1])["messages"] if message["role"] == role]

    def reply_to(self, request):
        if "tools" not in request:
            return self.errand
        return self.replies.popleft() if self.replies else self.otherwise

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Exchange(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        model, size = self.server.model, int(self.headers["content-length"])
        try:
            if len(body := self.rfile.read(size)) < size:
                return
            model.bodies.append(body)
            model.headers.append(self.headers)
            model.faults += faults_in(request := json.loads(body))
            too_long = model.max_bytes and size > model.max_bytes
            self._play(
                Refuse(400, "This model's maximum context length is less") if too_long else model.reply_to(request)
            )
        except ConnectionError:
            model.hung_up.set()

    def _play(self, reply):
        if isinstance(reply, Refuse):
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps({"error": {"message": reply.message}}).encode())
            return
        self.send_response(200)
        self.end_headers()
        reason = "stop"
        for step in reply:
            if step is DROP:
                return
            if step is HANG:
                self.rfile.read()
                raise ConnectionError
            if isinstance(step, threading.Event):
                step.wait(60)
            elif isinstance(step, Finish):
                reason = step.reason
            else:
                delta = {"content": step} if isinstance(step, str) else step
                self.wfile.write(step if isinstance(step, bytes) else chunk(delta))
        self.wfile.write(chunk({}, reason, usage={"prompt_tokens": 11, "completion_tokens": 5}) + b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass
