"""Serves the built web pages from memory. They load nothing from anywhere else."""

import asyncio
import gzip
import mimetypes
from pathlib import Path
from typing import NamedTuple

from litestar import Response, get

from app.api.http.call import PUBLIC, Call
from app.api.http.router import Router
from domain.errors import NotFound, Unavailable

_BUILT = Path(__file__).parent.parent / "web" / "dist"
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class _File(NamedTuple):
    media_type: str
    content: bytes
    compressed: bytes


def pages_router() -> Router:
    paths = {path.relative_to(_BUILT).as_posix(): path for path in _BUILT.rglob("*") if path.is_file()}
    loaded: dict[str, _File] = {}

    @get(["/", "/{name:path}"], include_in_schema=False)
    async def serve_page(request: Call, name: str = "") -> Response[bytes]:
        name = name.strip("/")
        name = {"": "index.html", "docs": "docs.html"}.get(name, name)
        if not paths:
            raise Unavailable("pages.not_built", "The web pages are not built. Run scripts/start.")
        if name not in paths:
            raise NotFound("route")
        if name not in loaded:
            loaded[name] = await asyncio.to_thread(_load, paths[name])
        file, fingerprinted = loaded[name], name.startswith("assets/")
        headers = {
            "cache-control": "max-age=31536000, immutable" if fingerprinted else "no-cache",
            "content-security-policy": _POLICY,
            "vary": "accept-encoding",
        }
        if "gzip" in (request.header(b"accept-encoding") or ""):
            return Response(file.compressed, media_type=file.media_type, headers=headers | {"content-encoding": "gzip"})
        return Response(file.content, media_type=file.media_type, headers=headers)

    return Router("/", route_handlers=[serve_page], opt=PUBLIC)


def _load(path: Path) -> _File:
    content = path.read_bytes()
    return _File(mimetypes.guess_type(path)[0] or "application/octet-stream", content, gzip.compress(content, 6))
