"""Runs several nodes on one port, and replaces any that dies."""

import multiprocessing
import os
import signal
import socket
import tempfile
import time
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import click
import structlog
import uvloop
from prometheus_client.multiprocess import mark_process_dead

from app.cli.plan import Plan
from app.errors import SetupError
from app.logs import configure_logs
from app.operations.metrics import SHARED_FOLDER_VARIABLE
from domain.errors import Refusal

_RESTART_AFTER_S = 1
_PATIENCE_AT_STOP_S = 15
"""For a worker to close, once it has drained."""

log = structlog.get_logger()


class Supervisor:
    def __init__(self, plan: Plan, listener: socket.socket) -> None:
        self._plan = plan
        self._listener = listener
        self._workers: list[BaseProcess] = []
        self._stopping = False

    def run(self, count: int) -> None:
        """The first worker starts alone. So the set-up link, or the reason why none can start, is printed once."""
        configure_logs()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._pass_on)
        with tempfile.TemporaryDirectory(prefix="lobster-metrics-") as folder:
            os.environ[SHARED_FOLDER_VARIABLE] = folder
            try:
                self._start_first()
                while not self._stopping:
                    while len(self._workers) < count and not self._stopping:
                        self._start(self._plan._replace(announced_url=None))
                    if wait([worker.sentinel for worker in self._workers], timeout=0.1):
                        self._bury()
            finally:
                self._stop()

    def _start_first(self) -> None:
        heard, told = multiprocessing.Pipe(duplex=False)
        with heard:
            with told:
                self._start(self._plan, told)
            while not (self._stopping or heard.poll(0.1)):
                pass
            try:
                if not self._stopping:
                    heard.recv_bytes()
            except EOFError:
                raise SystemExit(1) from None

    def _start(self, plan: Plan, ready: Connection | None = None) -> None:
        worker = multiprocessing.get_context("spawn").Process(target=_work, args=(plan, self._listener, ready))
        worker.start()
        self._workers.append(worker)
        log.info("worker.started", pid=worker.pid)

    def _bury(self) -> None:
        for worker in [worker for worker in self._workers if not (self._stopping or worker.is_alive())]:
            log.error("worker.died", pid=worker.pid, exit_code=worker.exitcode)
            self._workers.remove(worker)
            mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]
            time.sleep(_RESTART_AFTER_S)

    def _pass_on(self, number: int, _: object) -> None:
        self._stopping = True
        for worker in self._workers:
            if worker.pid and worker.is_alive():
                os.kill(worker.pid, number)

    def _stop(self) -> None:
        self._listener.close()  # or clients would wait in its queue, when they could go elsewhere
        deadline = time.monotonic() + self._plan.notice_s + self._plan.drain_s + _PATIENCE_AT_STOP_S
        for worker in self._workers:
            worker.terminate()
        for worker in self._workers:
            worker.join(max(0, deadline - time.monotonic()))
            worker.kill()


def _work(plan: Plan, listener: socket.socket, ready: Connection | None) -> None:
    from app.cli.server import serve

    listener.set_inheritable(False)  # a program that the node starts must not keep the port open
    try:
        uvloop.run(serve(plan, listener, lambda: ready.send_bytes(b"") if ready else None))
    except (SetupError, Refusal) as error:
        click.ClickException(str(error)).show()
        raise SystemExit(1) from None
