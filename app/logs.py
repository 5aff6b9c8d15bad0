"""The server's own log: one JSON object on each line of standard error, with ids and no user text."""

import atexit
import logging
import sys
import threading
import time
import traceback
from collections import deque
from datetime import UTC, datetime
from typing import Any

import asyncpg
import structlog
from msgspec import json
from structlog.typing import EventDict

_MAX_WAITING_LINES = 50_000
_SAFE_TO_QUOTE = (OSError, asyncpg.PostgresError, AssertionError)


class _Sink:
    """Writes from a thread, so that a slow terminal or pipe never blocks the event loop."""

    def __init__(self) -> None:
        self._lines: deque[bytes] = deque(maxlen=_MAX_WAITING_LINES)
        self._writing = threading.Lock()
        self.info = self.warning = self.error = self._lines.append
        threading.Thread(target=self._keep_writing, name="logs", daemon=True).start()
        atexit.register(self._write)

    def _keep_writing(self) -> None:
        while True:
            time.sleep(0.25)
            self._write()

    def _write(self) -> None:
        with self._writing:
            if lines := [self._lines.popleft() for _ in range(len(self._lines))]:
                sys.stderr.buffer.write(b"\n".join(lines) + b"\n")
                sys.stderr.buffer.flush()


class _FromLibraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Leaves out the message's arguments, which could be anyone's text."""
        summary = str(record.msg).partition("\n")[0]
        structlog.get_logger().warning(summary, logger=record.name, exc_info=record.exc_info and record.exc_info[1])


def _with_error_described(entry: EventDict) -> EventDict:
    """An exception's message may quote a person's text, so most are logged by type and place alone."""
    error = entry.pop("exc_info")
    if error := sys.exception() if error is True else error:
        entry["error"] = repr(error) if isinstance(error, _SAFE_TO_QUOTE) else type(error).__name__
        entry["trace"] = [f"{f.f_code.co_filename}:{line}" for f, line in traceback.walk_tb(error.__traceback__)]
    return entry


def configure_logs() -> None:
    sink, encoder = _Sink(), json.Encoder(enc_hook=str)

    def render(_: object, level: str, entry: Any) -> bytes:
        entry["level"], entry["at"] = "error" if level == "exception" else level, datetime.now(UTC)
        return encoder.encode(_with_error_described(entry) if "exc_info" in entry else entry)

    structlog.configure(
        processors=[structlog.contextvars.merge_contextvars, render],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: sink,
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(handlers=[_FromLibraries()], level=logging.WARNING, force=True)
