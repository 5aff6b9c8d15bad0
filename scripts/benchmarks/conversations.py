"""Made-up threads, written straight to the log. Their requests are of a real size, but cannot be reproduced."""

from datetime import datetime
from typing import Any, Self
from uuid import UUID, uuid4

from app.log.change import Change
from app.node import Node
from domain.events import Code, Event
from domain.models.charges import Charge, Payer, Prices, Tariff
from domain.models.requests import Fresh
from domain.thread import events as e
from domain.thread.state import Thread
from scripts.benchmarks.text import dice, message, prose

_TOOLS = {"read_file": 60, "search_files": 25, "write_file": 14, "delete_file": 1}
"""How often each is used."""


class Conversation:
    def __init__(self, payer: Payer, model_id: UUID, at: datetime) -> None:
        self.payer, self.model_id, self.at = payer, model_id, at
        self.events: list[Event] = [e.ThreadCreated(payer.user_id, model_id, prose(4, chinese=True), payer.agent_id)]

    def as_it_comes(self, *, imported: int) -> Self:
        """Most threads are short, and few have a tool call, a failure or a rating."""
        self.events += (e.MessageAdded(uuid4(), message()) for _ in range(imported))
        for _ in range(1 if dice.random() < 0.85 else 2):
            self.add_run(with_tool=dice.random() < 0.2, fails=dice.random() < 0.01)
        if dice.random() < 0.002:
            self.events.append(e.ThreadFiled(pinned=True, favourite=True, archived=False))
        return self

    def add_run(self, *, with_tool: bool, fails: bool = False) -> None:
        run_id, text, (user_id, department_id) = uuid4(), message(), (self.payer.user_id, self.payer.department_id)
        started = e.RunStarted(run_id, e.Trigger.USER_INPUT, 1, user_id, department_id, agent_id=self.payer.agent_id)
        self.events += started, e.MessageAdded(uuid4(), text)
        if with_tool:
            [name] = dice.choices([*_TOOLS], [*_TOOLS.values()])
            call = e.ToolCall(uuid4(), name, '{"name":"预算.md"}')
            self._call_model(run_id, text, tool_calls=(call,))
            if dice.random() < 0.1:
                opened = e.RequestOpened(call.id, user_id, "approval", Code(name), True, prompt=prose(10))
                self.events += opened, e.RequestClosed(call.id, e.Resolution.APPROVED)
            self.events.append(
                e.ToolAnswered(call.id, Code(name), e.ToolStatus.OK, text := message(), risk=e.Risk.READ)
            )
        status = e.CallStatus.ERROR if fails else e.CallStatus.OK
        reply_id = self._call_model(run_id, text, status, parts=(e.Part("text", message()),))
        self.events.append(e.RunEnded(run_id, e.ExitReason.ERROR if fails else e.ExitReason.NORMAL))
        if dice.random() < 0.03:
            self.events.append(e.FeedbackGiven(reply_id, "up", prose(8)))

    async def store(self, node: Node) -> UUID:
        def decide(change: Change[Thread]) -> None:
            change.at = self.at
            change.add(*self.events)

        stream = node.threads.handle(uuid4())
        await stream.change(decide, self.payer.user_id)
        return stream.id

    def _call_model(self, run_id: UUID, sent: str, status: e.CallStatus = e.CallStatus.OK, **reply: Any) -> UUID:
        call_id, terms, read = uuid4(), (self.payer, self.model_id, self.at.date()), dice.randint(2000, 9000)
        request: dict[str, Any] = {
            "digest": "0" * 64,
            "segments": (Fresh(sent),),
            "tariff": Tariff(*terms, Prices(), read),
        }
        first = isinstance(self.events[-1], e.MessageAdded)
        self.events.append(e.ModelCalled(call_id, run_id, self.model_id, 1, 0, 0, **request, opens_run=first))
        usage, charge = e.Usage(read, 100, read // 2), Charge(*terms, read + 100, read)
        self.events.append(
            e.ModelAnswered(call_id, len(self.events), status, True, usage, 300, 5000, charge=charge, **reply)
        )
        return call_id
