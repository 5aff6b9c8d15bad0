"""A provider that speaks all four protocols, and is as strict as the strictest real one.

It plays `Say`s, and notes each request that a real provider would refuse. Its signatures bind a thought to
the system text, the tools and the messages before it, as Anthropic's do.
"""

import json
import threading
from collections import deque
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from uuid import uuid4

from tests.support.model import chunk, faults_in

PATHS = {
    "openai": "/v1/chat/completions",
    "anthropic": "/v1/messages",
    "ollama": "/api/chat",
    "openai_responses": "/v1/responses",
}
PROTOCOLS = list(PATHS)


class Say(NamedTuple):
    text: str = ""
    thought: str = ""
    calls: tuple = ()
    """The name and the arguments of each."""
    cut: bool = False


class Send(NamedTuple):
    """Any response. `forever` is repeated after the body, until the caller hangs up."""

    body: bytes
    status: int = 200
    headers: dict = {}
    forever: bytes = b""


def events(*payloads):
    return b"".join(b"event: %b\ndata: %b\n\n" % (p["type"].encode(), json.dumps(p).encode()) for p in payloads)


def pieces(text):
    return [text[start : start + 3] for start in range(0, len(text), 3)]


def _openai(say, request):
    calls = [
        {"id": f"functions.{name}:{uuid4().hex}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for name, arguments in say.calls
    ]
    usage = {"prompt_tokens": 30, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 20}}
    reason = "length" if say.cut else "stop"
    if not request["stream"]:
        message = {"content": say.text, "reasoning_content": say.thought or None, "tool_calls": calls}
        return {"choices": [{"message": message, "finish_reason": reason}], "usage": usage}
    deltas = [{"reasoning_content": piece} for piece in pieces(say.thought)]
    deltas += [{"content": piece} for piece in pieces(say.text)] + [{"tool_calls": [call]} for call in calls]
    return b"".join(map(chunk, deltas)) + chunk({}, reason, usage=usage) + b"data: [DONE]\n\n"


def _signature(request, before):
    return sha256(json.dumps([request.get("system"), request.get("tools"), before]).encode()).hexdigest()


def _anthropic(say, request):
    signature = _signature(request, request["messages"])
    blocks = [{"type": "thinking", "thinking": say.thought, "signature": signature}] if say.thought else []
    blocks += [{"type": "text", "text": say.text}] if say.text else []
    blocks += [
        {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": arguments}
        for name, arguments in say.calls
    ]
    usage = {"input_tokens": 4, "cache_creation_input_tokens": 6, "cache_read_input_tokens": 20, "output_tokens": 5}
    reason = "max_tokens" if say.cut else "end_turn"
    if not request["stream"]:
        return {"type": "message", "content": blocks, "stop_reason": reason, "usage": usage}
    stream = [{"type": "message_start", "message": {"usage": usage | {"output_tokens": 1}}}, {"type": "ping"}]
    for index, block in enumerate(blocks):
        deltas = [{key: piece} for key in ("thinking", "signature", "text") for piece in pieces(block.get(key, ""))]
        deltas += [{"partial_json": piece} for piece in pieces(json.dumps(block["input"]))] if "input" in block else []
        opening = {key: value if key in ("type", "id", "name") else type(value)() for key, value in block.items()}
        stream.append({"type": "content_block_start", "index": index, "content_block": opening})
        stream += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        stream.append({"type": "content_block_stop", "index": index})
    end = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
    return events(*stream, end, {"type": "message_stop"})


def _ollama(say, request):
    calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in say.calls]
    end = {"done": True, "done_reason": "length" if say.cut else "stop"}
    end |= {"prompt_eval_count": 30, "prompt_eval_cached_count": 20, "eval_count": 5}
    if not request["stream"]:
        return {"message": {"content": say.text, "thinking": say.thought, "tool_calls": calls}, **end}
    messages = [{"thinking": piece} for piece in pieces(say.thought)]
    messages += [{"content": piece} for piece in pieces(say.text)] + [{"tool_calls": [call]} for call in calls]
    lines = [*({"message": message} for message in messages), end]
    return "\n".join(json.dumps(line, ensure_ascii=False) for line in lines).encode()


def _responses(say, request):
    summary, content = [{"type": "summary_text", "text": say.thought}], [{"type": "output_text", "text": say.text}]
    items = (
        [{"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "sealed"}] if say.thought else []
    )
    items += [{"type": "message", "role": "assistant", "content": content}] if say.text else []
    items += [
        {"type": "function_call", "call_id": f"call_{uuid4().hex}", "name": name, "arguments": json.dumps(arguments)}
        for name, arguments in say.calls
    ]
    whole = {
        "status": "incomplete" if say.cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if say.cut else None,
        "output": items,
        "usage": {"input_tokens": 30, "output_tokens": 5, "input_tokens_details": {"cached_tokens": 20}},
    }
    if not request["stream"]:
        return whole
    stream = [{"type": "response.created", "response": {"status": "in_progress", "output": []}}]
    for index, item in enumerate(items):
        kind, text = {
            "reasoning": ("reasoning_summary_text", say.thought),
            "message": ("output_text", say.text),
            "function_call": ("function_call_arguments", item.get("arguments")),
        }[item["type"]]
        opening = {key: item[key] for key in ("type", "id", "call_id", "name") if key in item}
        stream.append({"type": "response.output_item.added", "output_index": index, "item": opening})
        stream += [{"type": f"response.{kind}.delta", "output_index": index, "delta": piece} for piece in pieces(text)]
        stream.append({"type": "response.output_item.done", "output_index": index, "item": item})
    return events(*stream, {"type": f"response.{whole['status']}", "response": whole})


def _anthropic_faults(request):
    waiting = []
    for place, message in enumerate(request["messages"]):
        content = message["content"]
        if message["role"] != ("user", "assistant")[place % 2] or not content:
            yield "the roles do not alternate, or a message is empty"
        if [block.get("tool_use_id") for block in content[: len(waiting)]] != waiting:
            yield "the results do not come first"
        waiting = [block["id"] for block in content if block["type"] == "tool_use"]
        if not all(id.replace("_", "").replace("-", "").isalnum() for id in waiting):
            yield "an id is not plain"
        for block in content:
            if block["type"] == "thinking" and block["signature"] != _signature(request, request["messages"][:place]):
                yield "a thought is not behind what it was bound to"
            if block["type"] == "text" and not block["text"].strip():
                yield "a text is blank"


def _ollama_faults(request):
    if not request["options"]["num_ctx"] or request["truncate"] or request["shift"]:
        yield "the context could be cut silently"
    messages = json.loads(json.dumps(request["messages"]))
    for call in (call for message in messages for call in message.get("tool_calls", ())):
        call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
    yield from faults_in({"messages": messages})


def _responses_faults(request):
    items = request["input"]
    ids = [
        [item["call_id"] for item in items if item["type"] == kind]
        for kind in ("function_call", "function_call_output")
    ]
    if ids[0] != ids[1] or any(len(id) > 64 for id in ids[0]):
        yield "calls and results do not match"
    if request["store"] or any(item["type"] == "reasoning" and not item["encrypted_content"] for item in items):
        yield "it depends on what the provider stores"


_WRITERS = dict(zip(PATHS.values(), (_openai, _anthropic, _ollama, _responses), strict=True))
_CHECKS = dict(zip(PATHS.values(), (faults_in, _anthropic_faults, _ollama_faults, _responses_faults), strict=True))


class Provider:
    def __init__(self, tls=None):
        self.replies = deque()
        self.documents = {}
        self.bodies, self.headers, self.faults = [], [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Exchange)
        self._server.provider = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def will(self, *replies):
        self.replies += replies

    def profile(self, protocol="openai", **fields):
        url = self.origin + ("/v1" if protocol.startswith("openai") else "")
        return {"name": uuid4().hex, "protocol": protocol, "base_url": url, "model": "m", **fields}

    @property
    def last(self):
        return json.loads(self.bodies[-1])

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server.provider
        provider.headers.append(self.headers)
        document = provider.documents.get(self.path)
        self._send(Send(json.dumps(document).encode()) if document else Send(b"not found", 404))

    def do_POST(self):
        provider, body = self.server.provider, self.rfile.read(int(self.headers["content-length"]))
        if self.path not in _WRITERS:
            return self._send(Send(b"not found", 404))
        provider.bodies.append(body)
        provider.headers.append(self.headers)
        provider.faults += _CHECKS[self.path](request := json.loads(body))
        reply = provider.replies.popleft() if provider.replies else Say("ok")
        if isinstance(reply, Say):
            written = _WRITERS[self.path](reply, request)
            reply = Send(written if request["stream"] else json.dumps(written, indent=1).encode())
        return self._send(reply)

    def _send(self, reply):
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        try:
            self.end_headers()
            self.wfile.write(reply.body)
            while reply.forever and not threading.Event().wait(0.01):
                self.wfile.write(reply.forever)
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass
