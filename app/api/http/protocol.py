"""uvicorn's HTTP, with the limit on headers that its fast parser lacks."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MAX_HEADER_BYTES = 64 << 10


class BoundedHttp(HttpToolsProtocol):
    _header_bytes = 0
    """What has arrived since the parser last got to a body. So trailers count too."""

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)
        super().data_received(data)
        if self._header_bytes > _MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The address and the headers may take {_MAX_HEADER_BYTES >> 10} KiB.")

    def on_headers_complete(self) -> None:
        self._header_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)
