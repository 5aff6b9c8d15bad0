"""Given, when, then for the thread's decisions, with no I/O."""

from datetime import UTC, date, datetime
from uuid import uuid4

from app.models import openai
from domain.configuration import Item
from domain.events import Record
from domain.models import Model
from domain.thread import events as e
from domain.thread.composition import Envelope, compose
from domain.thread.runs import SendMessage
from domain.thread.state import evolve
from domain.thread.turns import CallModel, RecordAnswer

NOW = datetime(2027, 1, 4, 9, tzinfo=UTC)


def envelope(system="Be brief.", model_id=None):
    model = Item(model_id or uuid4(), 1, Model("m", "openai", "http://127.0.0.1/v1", "m"))
    head, tail = openai.frame(model.value, system, ())
    return Envelope(model.id, 1, uuid4(), head, tail, lambda messages: openai.encode(model, messages))


class Story:
    def __init__(self):
        self.id, self.records, self.thread, self.envelope = uuid4(), [], None, envelope()
        self.given(e.ThreadCreated(uuid4(), None))

    def given(self, *events):
        for event in events:
            self.records.append(Record(self.id, len(self.records) + 1, NOW, None, event))
            self.thread = evolve(self.thread, self.records[-1])

    def when(self, command):
        self.given(*(events := command.decide(self.thread)))
        return events

    def send(self, text="hello", today=date(2027, 1, 4), key=None):
        return self.when(SendMessage(uuid4(), uuid4(), text, 1, today, idempotency_key=key))

    def call_model(self, envelope=None, previous=None):
        request = compose(envelope or self.envelope, self.thread.history, previous)
        self.when(CallModel(self.thread.run.id, uuid4(), request))
        return request

    def answer(self, text="", tools=()):
        run, parts = self.thread.run, (e.Part("text", text),) if text else ()
        calls = tuple(e.ToolCall(uuid4(), name) for name in tools)
        answer = e.ModelAnswered(run.call.id, run.call.version, e.CallStatus.OK, True, parts=parts, tool_calls=calls)
        return self.when(RecordAnswer(run.id, answer))


def kinds(events):
    return [type(event) for event in events]
