"""The part of WebDAV (RFC 4918) that Lobster needs. Paths are relative to the root, and cannot leave it."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

import httpx
from lxml import etree

from app.content.reading.limits import MAX_FILE_BYTES
from app.outbound import body_of, open_client
from domain.errors import Conflict, Forbidden, Invalid, NotFound, Refusal, TooLarge, Unavailable
from domain.oa.paths import inside_root

_MAX_LISTING_BYTES = 32 << 20
_PROPFIND = (
    b'<?xml version="1.0"?><propfind xmlns="DAV:"><prop>'
    b"<resourcetype/><getetag/><getcontentlength/><getlastmodified/></prop></propfind>"
)


class Entry(NamedTuple):
    path: str
    is_folder: bool
    size: int
    etag: str | None
    modified: str
    """As the server writes it."""


class Unanswered(Unavailable):
    """The request may have been carried out."""


class WebDav:
    def __init__(self, client: httpx.AsyncClient, url: str) -> None:
        self._client = client
        self._root = url.rstrip("/") + "/"

    async def entry(self, path: str) -> Entry | None:
        try:
            return next(iter(await self._properties(inside_root(path), depth=0)), None)
        except NotFound:
            return None

    async def children(self, folder: str) -> list[Entry]:
        folder = inside_root(folder)
        entries = await self._properties(folder, depth=1)
        if any(entry.path == folder and not entry.is_folder for entry in entries):
            raise Invalid("oa.not_a_folder", "That is a document, not a folder.")
        depth = folder.count("/") + 1 if folder else 0
        return sorted(entry for entry in entries if entry.path and entry.path.count("/") == depth)

    async def walk(self, folder: str) -> AsyncIterator[Entry]:
        """All that the account may see beneath a folder, the nearest first. The caller decides when it is enough."""
        waiting = deque(await self.children(folder))
        while waiting:
            yield (entry := waiting.popleft())
            if entry.is_folder:
                try:
                    waiting += await self.children(entry.path)
                except (Forbidden, NotFound) as refusal:
                    if refusal.code == "oa.bad_account":
                        raise

    async def read(self, path: str, max_bytes: int = MAX_FILE_BYTES) -> tuple[bytes, str | None]:
        """The bytes and their ETag."""
        async with self._request("GET", self._address(path), {}) as response:
            return await body_of(response, max_bytes), response.headers.get("etag")

    async def create(self, path: str, data: bytes) -> None:
        await self._put(path, data, {"if-none-match": "*"})

    async def replace(self, path: str, data: bytes, etag: str) -> None:
        await self._put(path, data, {"if-match": etag})

    async def _put(self, path: str, data: bytes, condition: dict[str, str]) -> None:
        async with self._request("PUT", self._address(path), condition, data):
            pass

    async def _properties(self, path: str, depth: int) -> list[Entry]:
        headers = {"depth": str(depth), "content-type": "application/xml"}
        address = self._address(path)
        try:
            body = await self._propfind(address, headers)
        except _Redirected:  # Apache and others want a folder's address to end in a slash
            body = await self._propfind(address.rstrip("/") + "/", headers)
        return await asyncio.to_thread(list, _entries(body, unquote(urlsplit(self._root).path)))

    async def _propfind(self, address: str, headers: dict[str, str]) -> bytes:
        async with self._request("PROPFIND", address, headers, _PROPFIND) as response:
            return await body_of(response, _MAX_LISTING_BYTES)

    def _address(self, path: str) -> str:
        return self._root + quote(inside_root(path))

    @asynccontextmanager
    async def _request(
        self, method: str, address: str, headers: dict[str, str], body: bytes | None = None
    ) -> AsyncIterator[httpx.Response]:
        try:
            async with self._client.stream(method, address, headers=headers, content=body) as response:
                if not response.is_success:
                    raise _refusal(response.status_code)
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL):
            raise Unavailable("oa.unreachable", "The document system cannot be reached.") from None
        except httpx.HTTPError:
            raise Unanswered("oa.unanswered", "The document system did not answer.") from None


@asynccontextmanager
async def connect(url: str, username: str, password: str, ca_certificate: str | None = None) -> AsyncIterator[WebDav]:
    async with await open_client(ca_certificate, {}) as client:
        client.auth = httpx.BasicAuth(username, password)
        yield WebDav(client, url)


class _Redirected(Unavailable):
    """Never followed, since the account is for one address."""


def _refusal(status: int) -> Refusal:
    match status:
        case 401:
            return Forbidden("oa.bad_account", "The document system does not accept this user name and password.")
        case 403:
            return Forbidden("oa.forbidden", "The document system does not allow this account to do that.")
        case 404 | 410:
            return NotFound("document_or_folder")
        case 409:
            return Conflict("oa.no_folder", "That folder does not exist in the document system.")
        case 412:
            return Conflict("oa.changed", "Someone else wrote that document meanwhile, so nothing was saved.")
        case 413 | 507:
            return TooLarge("oa.no_room", "The document system has no room for it.")
        case 423:
            return Conflict("oa.locked", "Someone has that document open, and it is locked.")
    kind = _Redirected if status < 400 else Unavailable if status < 500 else Unanswered
    return kind("oa.failed", f"The document system answered with status {status}.")


def _entries(body: bytes, root: str) -> Iterator[Entry]:
    try:
        tree = etree.fromstring(body, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        tree = None
    if tree is None or tree.tag != "{DAV:}multistatus":
        raise Unavailable("oa.not_webdav", "The document system's address does not speak WebDAV.")
    for response in tree.iterfind("{DAV:}response"):
        href = unquote(urlsplit(_text(response, "href")).path).rstrip("/") + "/"
        if not href.casefold().startswith(root.casefold()):
            continue
        try:
            path = inside_root(href[len(root) :])
        except Invalid:
            continue
        is_folder = response.find(".//{DAV:}resourcetype/{DAV:}collection") is not None
        size, etag = _text(response, "getcontentlength"), _text(response, "getetag")
        quoted = etag if etag.endswith('"') else f'"{etag}"'  # some servers quote it only in headers
        modified = _text(response, "getlastmodified")
        yield Entry(path, is_folder, int(size) if size.isdecimal() else 0, quoted if etag else None, modified)


def _text(response: etree._Element, name: str) -> str:
    return response.findtext(f".//{{DAV:}}{name}", "").strip()
