"""Given, when, then for the thread's decisions, with no I/O."""

from datetime import UTC, date, datetime
from uuid import uuid4

from app.models.endpoint import build
from domain.configuration import Item
from domain.events import Record
from domain.models.profiles import Model
from domain.thread import events as e
from domain.thread.composition import compose
from domain.thread.evolve import evolve
from domain.thread.runs import SendMessage
from domain.thread.turns import RecordAnswer, model_called

NOW = datetime(2027, 1, 4, 9, tzinfo=UTC)


def envelope(system="Be brief.", model_id=None):
    model = Item(model_id or uuid4(), 1, Model("m", "openai", "http://127.0.0.1/v1", "m"))
    return build(model, system, (), lambda _: uuid4()).envelope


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

    def start(self, trigger=e.Trigger.USER_INPUT):
        return e.RunStarted(uuid4(), trigger, 1, self.thread.owner_id, None)

    def send(self, text="hello", today=date(2027, 1, 4)):
        return self.when(SendMessage(self.start(), uuid4(), text, today))

    def call_model(self, envelope=None, previous=None):
        request = compose(envelope or self.envelope, self.thread.context.history, {}, previous)
        self.given(model_called(uuid4(), self.thread.run.id, request, e.Purpose.REPLY))
        return request

    def answer(self, text="", tools=()):
        run, parts = self.thread.run, (e.Part("text", text),) if text else ()
        calls = tuple(e.ToolCall(uuid4(), name) for name in tools)
        answer = e.ModelAnswered(run.call.id, run.call.version, e.CallStatus.OK, True, parts=parts, tool_calls=calls)
        return self.when(RecordAnswer(answer))


def kinds(events):
    return [type(event) for event in events]
