"""Cuts a response body into its JSON payloads.

This works on bytes. Splitting text would also split at U+2028, which JSON strings may hold.
"""

from typing import Protocol

_LINE_FEED = ord("\n")
_PINGS = (b"ping", b"keepalive", b"keep-alive", b"heartbeat")
"""Events whose data means nothing, and may not be JSON."""


class Framing(Protocol):
    def feed(self, block: bytes) -> list[bytes]:
        """The payloads that this block completes."""

    def finish(self) -> list[bytes]:
        """The payloads that the end of the body completes."""


class ServerSentEvents:
    def __init__(self) -> None:
        self._unfinished = bytearray()
        self._after_cr = False

    def feed(self, block: bytes) -> list[bytes]:
        if self._after_cr:
            block = block.removeprefix(b"\n")
        self._after_cr = block.endswith(b"\r")
        searched = max(0, len(self._unfinished) - 1)
        self._unfinished += block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
        if (end := self._unfinished.rfind(b"\n\n", searched)) < 0:
            return []
        events = bytes(self._unfinished[:end]).removeprefix(b"\xef\xbb\xbf").split(b"\n\n")
        del self._unfinished[: end + 2]
        payloads = [
            event[5:] if event[:5] == b"data:" and _LINE_FEED not in event else _data(event) for event in events
        ]
        return list(filter(None, payloads))

    def finish(self) -> list[bytes]:
        """Some servers leave out the last blank line."""
        self._after_cr = False
        return self.feed(b"\n\n")


def _data(event: bytes) -> bytes:
    """Of an event that is more than one line of data."""
    lines = event.split(b"\n")
    if any(line.startswith(b"event:") and line[6:].strip() in _PINGS for line in lines):
        return b""
    return b"\n".join([line[5:] for line in lines if line.startswith(b"data:")])


class JsonLines:
    def __init__(self) -> None:
        self._unfinished: list[bytes] = []

    def feed(self, block: bytes) -> list[bytes]:
        ended, newline, rest = block.rpartition(b"\n")
        if not newline:
            self._unfinished.append(block)
            return []
        lines, self._unfinished = b"".join((*self._unfinished, ended)).split(b"\n"), [rest]
        return [line for line in lines if line.strip()]

    def finish(self) -> list[bytes]:
        return self.feed(b"\n")


class WholeBody:
    """A reply without streaming is one payload."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []

    def feed(self, block: bytes) -> list[bytes]:
        self._blocks.append(block)
        return []

    def finish(self) -> list[bytes]:
        return [b"".join(self._blocks)]
