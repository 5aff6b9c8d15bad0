"""Cuts a response body into its JSON payloads.

This works on bytes. Splitting text would also split at U+2028, which JSON strings may hold.
"""

from typing import Protocol

_PINGS = (b"ping", b"keepalive", b"keep-alive", b"heartbeat")
"""Events whose data means nothing, and may not be JSON."""


class Framing(Protocol):
    def feed(self, block: bytes) -> list[bytes]:
        """The payloads that this block completes."""

    def finish(self) -> list[bytes]:
        """The payloads that the end of the body completes."""


class ServerSentEvents:
    def __init__(self) -> None:
        self._unfinished: list[bytes] = []
        self._data: list[bytes] = []
        self._after_cr = False
        self._is_ping = False

    def feed(self, block: bytes) -> list[bytes]:
        if self._after_cr:
            block = block.removeprefix(b"\n")
        self._after_cr = block.endswith(b"\r")
        end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
        if not end:
            self._unfinished.append(block)
            return []
        lines = b"".join((*self._unfinished, block[:end])).removeprefix(b"\xef\xbb\xbf").splitlines()
        self._unfinished = [block[end:]]
        payloads, data = [], self._data
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line[5:])
            elif not line:
                if data and not self._is_ping:
                    payloads.append(b"\n".join(data))
                data.clear()
                self._is_ping = False
            elif line.startswith(b"event:"):
                self._is_ping = line[6:].strip() in _PINGS
        return payloads

    def finish(self) -> list[bytes]:
        """Some servers leave out the last blank line."""
        self._after_cr = False
        return self.feed(b"\n\n")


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
