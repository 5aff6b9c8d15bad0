"""The real `lobster serve` in a process of its own, and a client for it."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import httpx

from tests.support.waiting import PATIENCE_S, eventually

LOBSTER = Path(sys.executable).with_name("lobster")
PASSWORD = "a long pass phrase"


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Frames:
    """The frames of one response, each a dict of its data with `event` and `frame_id`."""

    def __init__(self, response):
        assert response.status_code == 200, response.read()
        self.seen = []
        self._frames = self._parse(response)

    def __iter__(self):
        return self._frames

    @property
    def text(self):
        return "".join(frame["delta"] for frame in self.of("assistant_text"))

    @property
    def exit_reason(self):
        return self.of("run_ended")[-1]["exit_reason"]

    def of(self, event):
        return [frame for frame in self.seen if frame["event"] == event]

    def until(self, enough):
        while not enough(self):
            self.seen.append(next(self._frames))
        return self

    def until_text(self, text):
        return self.until(lambda frames: text in frames.text)

    def until_runs_end(self, count=1):
        return self.until(lambda frames: len(frames.of("run_ended")) >= count)

    def to_end(self):
        self.seen += self._frames
        return self

    @staticmethod
    def _parse(response):
        pending = b""
        for block in response.iter_bytes():
            *events, pending = (pending + block).split(b"\n\n")
            for event in events:
                fields = dict(line.split(b": ", 1) for line in event.split(b"\n") if not line.startswith(b":"))
                if fields:
                    about = {"event": fields[b"event"].decode(), "frame_id": fields.get(b"id", b"").decode()}
                    yield json.loads(fields[b"data"]) | about


class Client(httpx.Client):
    def __init__(self, server, token=None):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        limits = httpx.Limits(max_keepalive_connections=0)  # the server may be restarted
        super().__init__(
            base_url=server.url + "/api/v1", headers=headers, timeout=PATIENCE_S, limits=limits, verify=False
        )
        self.token = token

    def ok(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.is_success, response.text
        return response.json() if "json" in response.headers.get("content-type", "") and response.content else None

    def refused(self, method, path, **options):
        """The status and the code of the problem."""
        response = self.request(method, path, **options)
        assert response.headers.get("content-type") == "application/problem+json", response.text
        return response.status_code, response.json()["code"]

    def create(self, path, **fields):
        return self.ok("POST", path, json=fields)["id"]

    def all(self, path, **params):
        page = self.ok("GET", path, params=params)
        return page["items"] + (self.all(path, **params | {"cursor": page["next"]}) if page["next"] else [])

    @contextmanager
    def sending(self, thread, text, headers=None, **fields):
        headers = {"accept": "text/event-stream", **(headers or {})}
        with self.stream("POST", f"/threads/{thread}/runs", json={"text": text, **fields}, headers=headers) as response:
            yield Frames(response)

    def say(self, thread, text, **options):
        with self.sending(thread, text, **options) as frames:
            return frames.to_end()

    @contextmanager
    def following(self, thread, after=None):
        with self.stream("GET", f"/threads/{thread}/stream", params={"after": after} if after else {}) as response:
            yield Frames(response)

    def upload(self, thread, name, data):
        return self.ok("POST", f"/threads/{thread}/files", files={"file": (name, data)})

    def resolve(self, thread, request, decision, **fields):
        """Returns the frames of the run that follows, if one does."""
        after = self.ok("GET", f"/threads/{thread}/messages")["frame_id"]
        if self.ok("POST", f"/pending-requests/{request['id']}/resolve", json={"decision": decision, **fields})[
            "run_id"
        ]:
            with self.following(thread, after) as frames:
                return frames.until_runs_end()
        return None

    def transcript(self, thread):
        return [(message["role"], message["text"]) for message in self.all(f"/threads/{thread}/messages")]

    def exits(self, thread):
        return [run["exit_reason"] for run in self.all(f"/threads/{thread}/runs")]


class Server:
    def __init__(self, data_dir, database_url=None, admin_password=PASSWORD, options=(), variables=()):
        self.options = options
        self.data_dir, self.database_url = data_dir, database_url
        self.port = unused_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith("LOBSTER_")} | {
            "LOBSTER_DATA_DIR": str(data_dir),
            "LOBSTER_DATABASE_URL": database_url or "",
            "LOBSTER_ADMIN_PASSWORD": admin_password or "",
            **dict(variables),
        }
        self.process = None
        self._output = Path(tempfile.mkstemp(prefix="lobster-test-")[1])
        self._admin = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        self._output.unlink()

    def start(self):
        with self._output.open("ab") as output:
            command = [LOBSTER, "serve", "--port", str(self.port), *self.options]
            self.process = subprocess.Popen(command, env=self.variables, cwd="/", stdout=output, stderr=output)
        eventually(self._answers)
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_S)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def run(self, *arguments):
        return subprocess.run([LOBSTER, *arguments], env=self.variables, cwd="/", capture_output=True, text=True)

    @property
    def output(self):
        return self._output.read_text()

    @property
    def admin(self):
        self._admin = self._admin or self.sign_in("admin")
        return self._admin

    def sign_in(self, username, password=PASSWORD):
        session = Client(self).ok("POST", "/auth/login", json={"username": username, "password": password})
        client = Client(self, session["access_token"])
        client.username, client.id = username, client.ok("GET", "/auth/me")["id"]
        return client

    def new_account(self, *roles):
        username = f"person-{uuid4().hex[:8]}"
        self.admin.create("/admin/users", username=username, password=PASSWORD, roles=roles or ["user"])
        return self.sign_in(username)

    def new_model(self, model, **fields):
        profile = {"name": uuid4().hex, "protocol": "openai", "base_url": model.url, "model": "scripted"}
        return self.admin.create("/admin/models", **profile | fields)

    def configure(self, **settings):
        self.admin.ok("PATCH", "/admin/settings", json=settings)

    def _answers(self):
        assert self.process.poll() is None, self.output
        with suppress(httpx.TransportError):
            return httpx.get(self.url + "/healthz", verify=False).is_success
