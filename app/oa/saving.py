"""Writes a document so that nothing is lost which the writer has not seen."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from hashlib import sha256

from app.oa.webdav import Unanswered, WebDav
from domain.errors import Conflict, Unavailable

Write = Callable[[bytes], Awaitable[None]]


async def digest(data: bytes) -> str:
    return await asyncio.to_thread(lambda: sha256(data).hexdigest())


async def prepare(dav: WebDav, path: str, replaces: str | None) -> Write:
    """Checks, changing nothing, that the path is free, or holds a document with this digest.

    Content is compared because some servers' ETags miss a change within one second, and some ignore conditions. The
    write's own condition covers the moment between this check and it.
    """
    try:
        if replaces is None:
            if await dav.entry(path):
                raise Conflict("oa.exists", f"{path} exists already, so nothing was saved.")
            return partial(dav.create, path)
        present, etag = await dav.read(path)
    except Unanswered as silence:
        raise Unavailable(silence.code, silence.message) from None
    if await digest(present) != replaces:
        raise Conflict("oa.changed", f"{path} was changed since it was read, so nothing was saved.")
    if etag is None or etag.startswith("W/"):
        raise Unavailable(
            "oa.no_etag", "The document system gives no strong ETag for it now, so it is not overwritten."
        )
    return partial(dav.replace, path, etag=etag)
