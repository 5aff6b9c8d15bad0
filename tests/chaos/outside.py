"""What the nodes call: a model that can be made to stall or fail, and tools whose effects are counted."""

import asyncio
import json
import random
import re
import time
from collections import Counter, deque
from contextlib import contextmanager

from domain.thread.effects import UNKNOWN
from tests.mcp.office import Office
from tests.support.model import DROP, HANG, Refuse, ScriptedModel, use
from tests.support.waiting import eventually

GUARDED, UNGUARDED = "pay", "notify"
"""The first tool always needs approval, and the second only once it is in doubt."""
LAST_WORD = "Are you still there?"
ANSWERS = (
    "Here is the summary of the quarter: sales rose in the north, costs held steady, and two contracts are overdue.",
    "本季度的情况如下：北方的销售额有所上升，成本保持稳定，另有两份合同已经逾期 📎，请在周五之前确认处理办法。",
)
_PIECES = 12
_HELD_CALLS = 6
_HOLD_S = 3


class Model(ScriptedModel):
    """It calls the tool that a message names, and calls it again whenever the result is unknown."""

    def __init__(self, seed):
        super().__init__()
        self.bodies = self.headers = deque(maxlen=0)
        self.trouble = None
        """`stall` or `fail`."""
        self.troubled_calls = 0
        self.tool_names = {}
        self._random = random.Random(seed)

    def reply_to(self, request):
        last = request["messages"][-1]
        said = str(last["content"])
        answer = ANSWERS[not said.isascii()]
        if trouble := self.trouble:
            self.troubled_calls += 1
            stalls, failures = [[HANG], [answer[:9], HANG]], [Refuse(500), Refuse(429), [answer[:9], DROP]]
            return self._random.choice(stalls if trouble == "stall" else failures)
        if "tools" not in request or LAST_WORD in said:
            return [answer]
        if last["role"] == "tool" and UNKNOWN in said:
            call = request["messages"][-2]["tool_calls"][0]["function"]
            return [use(call["name"], **json.loads(call["arguments"]))]
        if last["role"] == "user" and (order := re.search(rf"({GUARDED}|{UNGUARDED}) #(\S+)", said)):
            return [use(self.tool_names[order[1]], reference=order[2])]
        return _slowly(answer, self._random.uniform(0.03, 0.2))


def _slowly(text, pause_s):
    size = len(text) // _PIECES
    for start in range(0, len(text), size):
        yield text[start : start + size]
        time.sleep(pause_s)


class Bank(Office):
    """A call takes effect at once and answers later, which leaves time for a fault in between."""

    def __init__(self, seed):
        super().__init__()
        self.tools = {GUARDED: "Pays an invoice.", UNGUARDED: "Sends a notice."}
        self._random = random.Random(seed)

    @property
    def effects(self):
        return Counter(call.arguments["reference"] for call in self.calls)

    @contextmanager
    def holding_answers(self):
        """Enters once a few calls wait, or after some seconds."""
        self.answering, enough, give_up_at = False, len(self.calls) + _HELD_CALLS, time.monotonic() + _HOLD_S
        eventually(lambda: len(self.calls) >= enough or time.monotonic() > give_up_at)
        yield
        self.answering = True

    async def _call(self, context, params):
        result = await super()._call(context, params)
        await asyncio.sleep(self._random.uniform(0.1, 2))
        return result
