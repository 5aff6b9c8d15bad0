"""What a benchmark reports, and the clock that it reads."""

import statistics
import time
from collections.abc import Callable, Sequence
from math import ceil
from typing import NamedTuple

HEADER = "| Work | Figure | Goal | Result |\n|---|---|---|---|"
_LINEAR = 15
"""Ten times the size may cost ten times as much. The rest allows for noise."""


class Figure(NamedTuple):
    work: str
    shown: str
    goal: str = ""
    missed: bool = False

    @property
    def row(self) -> str:
        result = "**missed**" if self.missed else "met" if self.goal else ""
        return f"| {self.work} | {self.shown} | {self.goal} | {result} |"


def amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if abs(value) >= 100 or value % 1 == 0 else 1 if abs(value) >= 3 else 2}f} {unit}"


def noted(work: str, value: float, unit: str) -> Figure:
    return Figure(work, amount(value, unit))


def at_most(work: str, value: float, goal: float, unit: str) -> Figure:
    return Figure(work, amount(value, unit), f"≤ {amount(goal, unit)}", value > goal)


def at_least(work: str, value: float, goal: float, unit: str) -> Figure:
    return Figure(work, amount(value, unit), f"≥ {amount(goal, unit)}", value < goal)


def growth(work: str, ms: float, tenfold_ms: float) -> Figure:
    shown = f"{amount(ms, 'ms')}; {amount(tenfold_ms, 'ms')} at ten times the size"
    return Figure(work, shown, f"≤ {_LINEAR} times the time", tenfold_ms > _LINEAR * ms)


def ms_of(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def median_ms(work: Callable[..., object], *arguments: object, times: int = 5) -> float:
    return statistics.median(ms_of(work, *arguments) for _ in range(times))


def p95(values: Sequence[float]) -> float:
    return sorted(values)[ceil(0.95 * len(values)) - 1]
