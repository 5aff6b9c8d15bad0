"""Gives each request an id, safe default headers and one line in the server's log."""

import os
import time
from typing import Any

import structlog
from litestar.types import ASGIApp, Receive, Scope, Send

_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]
_NO_STORE = (b"cache-control", b"no-store")

log = structlog.get_logger()


def traced(app: ASGIApp) -> ASGIApp:
    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        request_id, began, status = os.urandom(8).hex(), time.perf_counter(), None
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(request_id=request_id)
        is_api = scope["path"].startswith("/api/")

        async def send_with_headers(message: Any) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode()), *_HEADERS]
                if is_api:
                    message["headers"].append(_NO_STORE)
            await send(message)

        try:
            await app(scope, receive, send_with_headers)
        finally:
            if is_api:  # by its template, since a path or a query could hold a person's text
                log.info(
                    "request",
                    method=scope.get("method"),
                    route=scope.get("path_template"),
                    status=status,
                    ms=round(1000 * (time.perf_counter() - began), 1),
                    user_id=scope["user"].id if "user" in scope else None,
                    **scope.get("path_params", {}),
                )

    return handle
