"""HTTP to a service that an administrator named: no proxy, no redirect, and no reply of unbounded size."""

import asyncio
import ssl
from functools import lru_cache

import httpx

from domain.errors import Invalid, TooLarge

_TIMEOUT = httpx.Timeout(30, connect=10)


async def open_client(ca_certificate: str | None, headers: dict[str, str]) -> httpx.AsyncClient:
    try:
        context = await asyncio.to_thread(trust, ca_certificate)
    except ssl.SSLError:
        raise Invalid("certificate.invalid", "The configured CA certificate cannot be read.") from None
    headers = headers | {"user-agent": "Lobster", "accept-encoding": "identity"}
    return httpx.AsyncClient(verify=context, headers=headers, timeout=_TIMEOUT, trust_env=False)


async def body_of(response: httpx.Response, max_bytes: int) -> bytes:
    body = bytearray()
    async for part in response.aiter_bytes():
        body += part
        if len(body) > max_bytes:
            raise TooLarge("reply.too_large", f"It is larger than the limit of {max_bytes >> 20} MB.")
    return bytes(body)


@lru_cache(16)
def trust(ca_certificate: str | None) -> ssl.SSLContext:
    """Trusts these authorities, or else the machine's. It blocks, and raises `ssl.SSLError` if they are unreadable."""
    return ssl.create_default_context(cadata=as_cadata(ca_certificate))


def as_cadata(ca_certificate: str | None) -> str | None:
    """`ssl` takes only ASCII, and the comments around a certificate may be in any language."""
    return ca_certificate and ca_certificate.encode("ascii", "ignore").decode()
