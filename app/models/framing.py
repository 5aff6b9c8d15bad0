"""Cuts a response body into the JSON payloads of its server-sent events.

This works on bytes. Splitting text would also split at U+2028, which JSON strings may hold.
"""


class ServerSentEvents:
    def __init__(self) -> None:
        self._unfinished: list[bytes] = []
        self._data: list[bytes] = []
        self._after_cr = False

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
            elif data and not line:
                payloads.append(b"\n".join(data))
                data.clear()
        return payloads

    def finish(self) -> list[bytes]:
        """Some servers leave out the last blank line."""
        self._after_cr = False
        return self.feed(b"\n\n")
