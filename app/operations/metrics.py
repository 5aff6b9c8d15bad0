"""Prometheus metrics. Labels are route templates and enums, so none holds a person's text or id."""

import asyncio
import os
import resource
import sys
import time
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from app.database.connections import CONNECTION_ERRORS, count_nodes
from app.log.queries import head_position
from projections import PROJECTIONS
from projections.tables import Pool

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
"""Where the workers of one server add up their figures. The library reads it when it is imported."""

_BUCKETS_S = (0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)
_PATIENCE_S = 2
_POSITION = "select position from projectors where name = $1 and layout = $2"

_own = CollectorRegistry()
_requests = Counter("lobster_requests", "API requests.", ["method", "route", "status"], registry=_own)
_durations = Histogram(
    "lobster_request_seconds", "Time to the end of the reply.", ["route"], buckets=_BUCKETS_S, registry=_own
)
_runs_ended = Counter("lobster_runs_ended", "Runs that ended here.", ["exit_reason"], registry=_own)
_cpu = Counter("lobster_cpu_seconds", "Processor time.", registry=_own)
_runs = Gauge("lobster_active_runs", "Runs in progress.", registry=_own, multiprocess_mode="livesum")
_streams = Gauge("lobster_open_streams", "Clients that follow a thread.", registry=_own, multiprocess_mode="livesum")
_memory = Gauge("lobster_peak_memory_bytes", "Peak resident memory.", registry=_own, multiprocess_mode="livesum")
_delay = Gauge("lobster_loop_delay_seconds", "How late a timer fired.", registry=_own, multiprocess_mode="livemax")


def count_request(method: str, route: str | None, status: int | None, seconds: float) -> None:
    count, duration = _series_of(method, route or "", status or "")
    count.inc()
    duration.observe(seconds)


@cache
def _series_of(method: str, route: str, status: int | str) -> tuple[Counter, Histogram]:
    return _requests.labels(method, route, status), _durations.labels(route)


def count_run(exit_reason: str) -> None:
    _runs_ended.labels(exit_reason).inc()


async def sample(active_runs: int, open_streams: int) -> None:
    """Takes a second, in which it watches this process."""
    _runs.set(active_runs)
    _streams.set(open_streams)
    _memory.set(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    began, used = time.monotonic(), time.process_time()
    await asyncio.sleep(1)
    _delay.set(max(0, time.monotonic() - began - 1))
    _cpu.inc(time.process_time() - used)


async def exposition(pool: Pool, *, log_mismatch: bool) -> bytes:
    """This server's figures, and those of the whole installation."""
    gauges: list[Metric] = [
        GaugeMetricFamily("lobster_log_mismatch", "1 if the log fails its checkpoints.", log_mismatch)
    ]
    try:
        gauges += await asyncio.wait_for(_of_the_database(pool), _PATIENCE_S)
        reachable = True
    except CONNECTION_ERRORS:
        reachable = False
    gauges.append(GaugeMetricFamily("lobster_database_up", "1 if the database answers.", reachable))
    registry = CollectorRegistry()
    registry.register(MultiProcessCollector(None) if SHARED_FOLDER_VARIABLE in os.environ else _own)  # type: ignore[no-untyped-call]
    registry.register(_Measured(gauges))
    return await asyncio.to_thread(generate_latest, registry)


async def _of_the_database(pool: Pool) -> list[Metric]:
    lag = GaugeMetricFamily("lobster_projection_lag_events", "Events not yet projected.", labels=["projection"])
    positions = {one.name: await pool.fetchval(_POSITION, one.name, one.layout) or 0 for one in PROJECTIONS}
    head = await head_position(pool)  # last, so that no position is past it
    for name, position in positions.items():
        lag.add_metric([name], head - position)
    return [
        lag,
        GaugeMetricFamily("lobster_log_events", "Events in the log.", head),
        GaugeMetricFamily("lobster_nodes", "Nodes that are alive.", await count_nodes(pool)),
    ]


class _Measured(Collector):
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        return self._metrics
