"""The faults, and their seeded schedule. They overlap, but never two on one part, nor on all the nodes."""

import random
import signal
import time
from collections import defaultdict
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psycopg

from app.database.connections import NODE_LOCK_SPACE
from tests.chaos.cluster import NODES
from tests.support.postgres import query

_TOLD = 500
"""Characters from the end of a node's output."""
_SILENT_OWNERS = """
select wait_event from pg_stat_activity join pg_locks using (pid)
where locktype = 'advisory' and classid::bigint = %s and state_change < now() - interval '13 s'
"""


@contextmanager
def _killed(stage, node):
    with stage.bank.holding_answers():  # so that the node dies with calls under way
        node.kill()
    status, said = node.process.returncode, node.output[-_TOLD:]
    yield
    node.start()
    assert status == -signal.SIGKILL, f"A node died by itself: {said}"


@contextmanager
def _restarted(stage, node):
    status, said = node.stop(), node.output[-_TOLD:]
    yield
    node.start()
    assert status == 0, f"A node left with status {status} after SIGTERM: {said}"


@contextmanager
def _paused(stage, node):
    node.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        node.process.send_signal(signal.SIGCONT)


@contextmanager
def _frozen(stage, node):
    """For so long that the others must be free to take its runs."""
    with _paused(stage, node):
        yield
        with suppress(psycopg.OperationalError):  # a crash has freed every lock
            owners = query(stage.cluster.database_url, _SILENT_OWNERS, NODE_LOCK_SPACE)
            assert not owners, f"A frozen node still owns its runs: its session waits for {owners[0][0]}."


@contextmanager
def _troubled(model, trouble):
    model.trouble = trouble
    yield
    model.trouble = None


class Kind(NamedTuple):
    part: str
    seconds: tuple
    during: object
    """Given the stage and a node, the context in which the fault holds."""


KINDS = {
    "node frozen": Kind("node", (13.5, 14), _frozen),
    "node killed": Kind("node", (0, 2), _killed),
    "node paused": Kind("node", (1, 7), _paused),
    "node restarted": Kind("node", (0, 1), _restarted),
    "database crashed": Kind("database", (0, 2), lambda stage, _: stage.cluster.database_crashed()),
    "disk full": Kind("disk", (4, 8), lambda stage, _: stage.cluster.disk_full()),
    "model stalled": Kind("model", (2, 4), lambda stage, _: _troubled(stage.model, "stall")),
    "model failed": Kind("model", (2, 4), lambda stage, _: _troubled(stage.model, "fail")),
}


class Fault(NamedTuple):
    kind: str
    node: int
    after_s: float
    lasts_s: float


def schedule(seed, count, pace_s, kinds=tuple(KINDS)):
    """Each round has every kind once, and visits the nodes in turn."""
    chance, faults, node = random.Random(seed), [], 0
    while len(faults) < count:
        for name in chance.sample(kinds, len(kinds)):
            node += KINDS[name].part == "node"
            faults.append(
                Fault(name, node % NODES, chance.uniform(0, 2 * pace_s), chance.uniform(*KINDS[name].seconds))
            )
    return faults[:count]


def inflict(stage, faults, announce):
    """Returns the future of each, once all are over."""

    def hold(fault):
        announce(fault)
        with KINDS[fault.kind].during(stage, stage.cluster.nodes[fault.node]):
            time.sleep(fault.lasts_s)

    futures, latest = [], defaultdict(_over)
    with ThreadPoolExecutor(len(KINDS)) as pool:
        for fault in faults:
            time.sleep(fault.after_s)
            if (part := KINDS[fault.kind].part) == "node":
                part = fault.node
                wait([latest[other] for other in range(NODES) if other != part], return_when=FIRST_COMPLETED)
            wait([latest[part]])
            latest[part] = pool.submit(hold, fault)
            futures.append(latest[part])
    return futures


def _over():
    future = Future()
    future.set_result(None)
    return future
