"""A person who chats, uploads, approves, stops and reconnects, and tries again when the service is away."""

import random
import time
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import cycle

import httpx

from tests.chaos.checker import Evidence
from tests.chaos.diary import Diary
from tests.chaos.outside import GUARDED, LAST_WORD, UNGUARDED
from tests.support.server import Frames

_PATIENCE_S = 90
"""For one step. After it, the thread counts as stuck."""
_SILENCE_S = 5, 9
"""After a time in this range, a request is sent again, though a frozen node may still act on the first.

It is below the interval of keep-alives, or the reader of a stuck thread would wait for ever.
"""
_MESSAGES_IN_A_THREAD = 12
_TRY_AGAIN = (429, 502, 503, 504)
_QUESTIONS = ("How did the quarter go?", "这个季度的情况怎么样？")


class Person:
    def __init__(self, name, client, agent_id, seed, faults_over):
        self.name = name
        self.diaries = []
        self.tally = Counter()
        self._client = client
        self._agent_id = agent_id
        self._faults_over = faults_over
        self._random = random.Random(f"{seed} {name}")
        client.timeout = self._random.uniform(*_SILENCE_S)

    def work(self, think_s):
        habits = [self._chat, self._chat, self._stop, self._upload, self._pay, self._notify]
        for habit in cycle(self._random.sample(habits, len(habits))):
            if self._faults_over.wait(self._random.uniform(0, 2 * think_s)):
                return
            if not self.diaries or len(self.diaries[-1].messages) >= _MESSAGES_IN_A_THREAD:
                created = self._insist(self._call, "POST", "/threads", json={"agent_id": self._agent_id})
                self.diaries.append(Diary(created.json()["id"]))
            habit(self.diaries[-1])

    def conclude(self, diary):
        """Sends a last message, and reads everything back."""
        self._send(diary, LAST_WORD, may_stream=False)
        self._follow(diary)
        transcript = self._insist(self._client.transcript, diary.thread)
        files = {
            id: self._insist(self._call, "GET", f"/files/{id}/download", also=[404]).content for id in diary.uploads
        }
        return Evidence(diary, self._insist(self._replay, diary), transcript, files)

    def _chat(self, diary, **fields):
        self._send(diary, self._random.choice(_QUESTIONS), **fields)
        self._attend(diary)

    def _pay(self, diary):
        self._send(diary, f"请付款 {GUARDED}")
        self._attend(diary)

    def _notify(self, diary):
        self._send(diary, f"Please {UNGUARDED}")
        self._attend(diary)

    def _stop(self, diary):
        self._send(diary, self._random.choice([*_QUESTIONS, f"Please {UNGUARDED}"]), may_stream=False)
        time.sleep(self._random.uniform(0, 0.7))
        self._insist(self._call, "POST", f"/threads/{diary.thread}/cancel")
        self._attend(diary)

    def _upload(self, diary):
        data = f"季度报告 {self._random.randbytes(4000).hex(' ')}".encode()
        path, form = f"/threads/{diary.thread}/files", {"file": ("报告.txt", data)}
        with suppress(httpx.HTTPError):  # no key makes it safe to repeat
            file_id = self._call("POST", path, files=form).json()["id"]
            diary.uploads[file_id] = data
            self._chat(diary, file_ids=[file_id])

    def _attend(self, diary):
        self._follow(diary)
        while (request := diary.open_request) and self._random.random() < 0.95:  # or the next message closes it
            decision = diary.decisions[request] = "approve" if self._random.random() < 0.85 else "reject"
            path = f"/pending-requests/{request}/resolve"
            if self._insist(self._call, "POST", path, json={"decision": decision}, also=[409]).is_success:
                diary.acknowledged_decisions.add(request)
            self._follow(diary, lambda request=request: diary.open_request != request)

    def _send(self, diary, words, may_stream=True, **fields):
        self.tally["sent"] += 1
        key = f"{self.name}-{self.tally['sent']}"
        message, headers = {"text": f"{words} #{key}", **fields}, {"idempotency-key": key}
        # The reply's own stream would leave out the frames that close an open request.
        if streamed := may_stream and not diary.open_request and self._random.random() < 0.6:
            headers["accept"] = "text/event-stream"

        def attempt():
            with self._open("POST", f"/threads/{diary.thread}/runs", json=message, headers=headers) as response:
                diary.messages.append(message["text"])
                if streamed:
                    self._read(diary, response, lambda: diary.settled)

        self._insist(attempt)

    def _follow(self, diary, also=lambda: True):
        def enough():
            return diary.settled and also()

        def attempt():
            headers = {"last-event-id": diary.frames[-1]["frame_id"]} if diary.frames else {}
            with self._open("GET", f"/threads/{diary.thread}/stream", headers=headers) as response:
                self.tally["reconnects"] += bool(headers)
                self._read(diary, response, enough)
            return enough()

        if not enough():
            self._insist(attempt)

    def _read(self, diary, response, enough):
        """Until there is enough, the connection breaks, or the person happens to hang up."""
        with suppress(httpx.TransportError):
            for frame in Frames(response):
                if frame["frame_id"]:
                    diary.frames.append(frame)
                if enough() or self._random.random() < 0.05:
                    return

    def _replay(self, diary):
        with self._client.following(diary.thread) as frames:
            return frames.until(lambda _: Diary(diary.thread, frames.seen, diary.messages[-1:]).settled).seen

    def _insist(self, attempt, *arguments, **options):
        """Repeats an attempt that fails on the way or returns False. During the faults, failures cost no patience."""
        waited_s, pause_s = 0, 0.5
        while waited_s < _PATIENCE_S:
            began = time.monotonic()
            try:
                if (outcome := attempt(*arguments, **options)) is not False:
                    return outcome
            except httpx.HTTPError:
                time.sleep(self._random.uniform(0.5, 1) * pause_s)
                pause_s = min(2 * pause_s, 4)
                if not self._faults_over.is_set():
                    continue
            waited_s += time.monotonic() - began
        raise AssertionError(f"A thread is stuck: {self.name} got no further in {_PATIENCE_S} s.")

    def _call(self, method, path, **options):
        with self._open(method, path, **options) as response:
            response.read()
        return response

    @contextmanager
    def _open(self, method, path, also=(), **options):
        with self._client.stream(method, path, **options) as response:
            if (status := response.status_code) in _TRY_AGAIN:
                self.tally["refusals"] += 1
                self.tally["full disk"] += b"blob.unwritable" in response.read()
                response.raise_for_status()
            assert response.is_success or status in also, f"{method} {path} got {status}: {response.read()[:300]}"
            yield response
