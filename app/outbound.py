"""HTTP to a service that an administrator named: no proxy, no redirect, and no reply of unbounded size."""

import asyncio
import ssl
from functools import lru_cache

import httpx

from domain.errors import Invalid, TooLarge

_TIMEOUT = httpx.Timeout(30, connect=10)


async def open_client(ca_certificate: str | None, headers: dict[str, str]) -> httpx.AsyncClient:
    trust = await asyncio.to_thread(_trust, ca_certificate)
    headers = headers | {"user-agent": "Lobster", "accept-encoding": "identity"}
    return httpx.AsyncClient(verify=trust, headers=headers, timeout=_TIMEOUT, trust_env=False)


async def body_of(response: httpx.Response, max_bytes: int) -> bytes:
    body = bytearray()
    async for part in response.aiter_bytes():
        body += part
        if len(body) > max_bytes:
            raise TooLarge("reply.too_large", f"It is larger than the limit of {max_bytes >> 20} MB.")
    return bytes(body)


@lru_cache(8)
def _trust(ca_certificate: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cadata=ca_certificate)
    except ssl.SSLError:
        raise Invalid("certificate.invalid", "The configured CA certificate cannot be read.") from None
