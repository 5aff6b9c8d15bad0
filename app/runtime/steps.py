"""A step adds events to a thread's change. It may be repeated on newer state, so it has no other effect."""

from collections.abc import Callable

from app.log.change import Change
from domain.thread.state import Command, Thread

Step = Callable[[Change[Thread]], None]


def apply(command: Command, change: Change[Thread]) -> None:
    assert change.state
    change.add(*command.decide(change.state))
