"""A response whose body is sent by its own code."""

from typing import Any

from litestar import Response
from litestar.response.base import ASGIResponse


class Streamed(Response[Any]):
    """Lets a handler return a stream where it declares a typed response."""

    __slots__ = ("_stream",)

    def __init__(self, stream: ASGIResponse) -> None:
        super().__init__(None)
        self._stream = stream

    def to_asgi_response(self, *_: Any, **__: Any) -> ASGIResponse:
        return self._stream
