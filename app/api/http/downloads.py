"""Sends a file's bytes so that a browser saves them, or shows them without trusting them."""

import re
from contextlib import closing
from urllib.parse import quote

from litestar import Response
from litestar.response.base import ASGIResponse
from litestar.types import Receive, Send

from app.api.http.streamed import Streamed
from app.content.large_files import Spool
from domain.errors import Conflict

# A page has an origin of its own, and may load nothing.
_LOADS_NOTHING = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data: blob:; font-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
_FIRST_CONFINING_CHROMIUM = 156
"""The oldest that was seen to obey `Connection-Allowlist`. Without that, a script can navigate and use WebRTC."""
_SHOWN_AS_THEY_ARE = {
    "application/pdf",
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "image/bmp",
    "image/svg+xml",
}


def attachment(name: str, data: bytes | Spool) -> Response[bytes]:
    return _response(data, "application/octet-stream", {"content-disposition": _disposition("attachment", name)})


def preview_type(media_type: str) -> str:
    if media_type in _SHOWN_AS_THEY_ARE or media_type == "text/html":
        return media_type
    if media_type.startswith("text/") or media_type == "application/json":
        return "text/plain"
    raise Conflict("file.no_preview", "This kind of file has no preview. Download it, or read its text.")


def inline(name: str, data: bytes | Spool, media_type: str, user_agent: str) -> Response[bytes]:
    """A page runs its scripts, except in a browser that could not keep them from reaching out."""
    chromium = re.search(r"Chrome/(\d{1,5})", user_agent)
    confined = int(chromium[1]) >= _FIRST_CONFINING_CHROMIUM if chromium else not user_agent.startswith("Mozilla/")
    headers = {
        "content-disposition": _disposition("inline", name),
        "content-security-policy": f"sandbox{' allow-scripts' if confined else ''}; {_LOADS_NOTHING}",
        "connection-allowlist": "()",
        "x-dns-prefetch-control": "off",
    }
    return _response(data, preview_type(media_type), headers)


def _response(data: bytes | Spool, media_type: str, headers: dict[str, str]) -> Response[bytes]:
    if isinstance(data, bytes):
        return Response(data, media_type=media_type, headers=headers)
    return Streamed(_Spooled(data, media_type, headers))


class _Spooled(ASGIResponse):
    """Gives the spool's room back however the reply ends."""

    __slots__ = ("_spool",)

    def __init__(self, spool: Spool, media_type: str, headers: dict[str, str]) -> None:
        super().__init__(media_type=media_type, headers=headers, content_length=spool.size, status_code=200)
        self._spool = spool

    async def send_body(self, send: Send, receive: Receive) -> None:
        with closing(self._spool):
            async for piece in self._spool:
                await send({"type": "http.response.body", "body": piece, "more_body": True})
            await send({"type": "http.response.body", "body": b"", "more_body": False})


def _disposition(kind: str, name: str) -> str:
    """RFC 6266: the true name, and a plain one for clients that do not read it."""
    plain = re.sub(r"[^A-Za-z0-9._ -]", "_", name)
    return f"{kind}; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
