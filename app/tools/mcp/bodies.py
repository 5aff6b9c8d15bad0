"""Bounds what a server can make us hold. The SDK limits each event of a stream, but reads any other body whole."""

from collections.abc import AsyncIterator

import httpx2

MAX_MESSAGE_BYTES = 32 << 20
UNCOMPRESSED = {"accept-encoding": "identity"}


class RefusedBody(httpx2.RequestError):
    """The SDK fails only the one request for an error of this kind. The message is our own."""


async def limit(response: httpx2.Response) -> None:
    if response.headers.get("content-type", "").lower().startswith("text/event-stream") and response.is_success:
        return
    if response.headers.get("content-encoding", "identity").lower() != "identity":
        raise RefusedBody("The server compressed its answer, although it was asked not to.")
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _Limited(response.stream)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for part in self._stream:
            if (size := size + len(part)) > MAX_MESSAGE_BYTES:
                raise RefusedBody(f"The server's answer is larger than {MAX_MESSAGE_BYTES >> 20} MB.")
            yield part

    async def aclose(self) -> None:
        await self._stream.aclose()
