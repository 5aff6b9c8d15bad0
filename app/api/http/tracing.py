"""Gives each request an id, safe default headers and one entry in each of the server's log and the API call log."""

import os
import time
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import structlog
from litestar import Litestar
from litestar.types import ASGIApp, Receive, Scope, Send

from app.api.http.problems import OPENAI_PATH
from app.identity.api_calls import ApiCall
from app.operations import metrics

_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]
_NO_STORE = (b"cache-control", b"no-store")

log = structlog.get_logger()


def traced(app: Litestar) -> ASGIApp:
    calls = app.state["node"].identity.api_calls.waiting

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        request_id, began, status = os.urandom(8).hex(), time.perf_counter(), None
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(request_id=request_id)
        is_api = scope["path"].startswith(("/api/", OPENAI_PATH))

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
                user_id = scope["user"].id if "user" in scope else None
                method, route = str(scope.get("method")), scope.get("path_template")
                ms = round(1000 * (time.perf_counter() - began), 1)
                calls.append(ApiCall(datetime.now(UTC), user_id, method, route, status, ms))
                metrics.count_request(method, route, status, ms / 1000)
                ids = {name: value for name, value in scope.get("path_params", {}).items() if isinstance(value, UUID)}
                log.info("request", method=method, route=route, status=status, ms=ms, **ids | {"user_id": user_id})

    return handle
