"""Guardrails: they end a run that is going nowhere, and point out a claim that nothing backs."""

import re

from msgspec import Struct

from domain.agents.agent import Agent
from domain.events import Code, Event
from domain.settings import Settings
from domain.thread import events as e
from domain.thread.runs import EndRun
from domain.thread.state import Thread

MAX_REPEATS = 3
MAX_FRUITLESS_TURNS = 8
MAX_MALFORMED_TURNS = 3
UNBACKED_CLAIM = Code("unbacked_claim")

_THING = r"(?:\b(?:file|document|report|spreadsheet|workbook|attachment|memory|workspace)s?\b|\w\.[a-z]{2,4}\b)"
_THING_ZH = r"(?:文件|文档|报告|表格|附件|记忆|\.[a-z]{2,4}\b)"
_I_HAVE = r"\bi(?:['’]ve| have)?(?: just| now| successfully)? "
_DONE_ZH = r"已经?(?:成功)?(?:[为帮][您你])?"
_SAVED = re.compile(
    rf"{_I_HAVE}(?:saved|written|wrote|created|exported|stored)\b[^.\n]{{0,60}}?{_THING}"
    rf"|{_THING}[^.\n]{{0,30}} (?:has been|is now) (?:successfully )?(?:saved|written|created)\b"
    rf"|{_DONE_ZH}(?:[将把][^。\n]{{1,30}})?(?:保存|写入|导出)|{_DONE_ZH}(?:生成|创建)[^。\n]{{0,20}}?{_THING_ZH}"
)
_READ = re.compile(
    rf"{_I_HAVE}(?:read|opened|reviewed)\b[^.\n]{{0,60}}?{_THING}|{_DONE_ZH}(?:读取|阅读|查看)[^。\n]{{0,20}}?{_THING_ZH}"
)
_CUES = ("saved", "writ", "wrote", "created", "exported", "stored", "read", "opened", "reviewed", "已")


class GuardRun(Struct, frozen=True):
    max_turns: int
    max_tokens: int | None = None

    @classmethod
    def under(cls, settings: Settings, agent: Agent | None) -> "GuardRun":
        """An agent may lower the organisation's limit, and not raise it."""
        turns = settings.max_turns_per_run
        return cls(min(turns, agent.max_turns_per_run or turns), agent.max_tokens_per_run) if agent else cls(turns)

    def decide(self, thread: Thread) -> list[Event]:
        run = thread.run
        if run is None or run.call:
            return []
        if run.repeats >= MAX_REPEATS:  # before the call runs once more
            return EndRun(e.ExitReason.LOOP_DETECTED).decide(thread)
        if thread.turn.unanswered:
            return []
        for reached, reason in (
            (run.malformed_turns >= MAX_MALFORMED_TURNS, e.ExitReason.MALFORMED_RESPONSE),
            (run.fruitless_turns >= MAX_FRUITLESS_TURNS, e.ExitReason.NO_PROGRESS),
            (run.turns >= self.max_turns, e.ExitReason.MAX_TURNS),
        ):
            if reached:
                return EndRun(reason).decide(thread)
        if self.max_tokens and run.tokens >= self.max_tokens:
            why = f"This agent may use {self.max_tokens:,} tokens at a stretch. Send a message to let it go on."
            return EndRun(e.ExitReason.LIMIT_REACHED, (), Code("run.token_limit"), why).decide(thread)
        return []


def unbacked_claim(thread: Thread, reply: str) -> list[Event]:
    """A hint for the person and the model. It reads only prose, and blocks nothing."""
    prose = reply[:20_000].lower()
    if not any(cue in prose for cue in _CUES):
        return []
    prose = "\n".join(prose.split("```")[::2])
    changed = bool(thread.achieved - {e.Risk.READ})
    if not changed and _SAVED.search(prose) and not any(name.lower() in prose for name in thread.artifacts):
        what = "saved something, but no tool call saved anything"
    elif not (thread.achieved or thread.has_read) and _READ.search(prose):
        what = "read a file, but no tool call read one"
    else:
        return []
    return [e.NoteAdded(UNBACKED_CLAIM, f"The last reply says that it {what}.")]
