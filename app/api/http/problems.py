"""Turns every error into an RFC 9457 problem with a stable code."""

import math
from http import HTTPStatus
from typing import Any

import structlog
from litestar import Request, Response
from litestar.exceptions import HTTPException, SerializationException
from msgspec import Struct

from app.database.connections import CONNECTION_ERRORS
from domain import errors
from domain.standard.completions import error_body

OPENAI_PATH = "/v1/"
"""Under it, errors have the shape that OpenAI's clients read."""

_STATUS: dict[type[errors.Refusal], int] = {
    errors.Invalid: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.RateLimited: 429,
    errors.Unavailable: 503,
}
_HTTP_CODES = {
    400: "request.invalid",
    404: "route.not_found",
    405: "route.wrong_method",
    413: "request.too_large",
}
_MAX_DETAIL = 1000

log = structlog.get_logger()


class Problem(Struct):
    status: int
    title: str
    code: str
    detail: str


def respond(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    status, code, detail = _describe(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if isinstance(error, errors.RateLimited):
        headers["retry-after"] = str(max(1, math.ceil(error.retry_after_s)))
    elif status == 503:
        headers["retry-after"] = "2"
    elif status == 401:
        headers["www-authenticate"] = "Bearer"
    if request.scope["path"].startswith(OPENAI_PATH):
        return Response(error_body(status, code, detail[:_MAX_DETAIL]), status_code=status, headers=headers)
    problem = Problem(status, HTTPStatus(status).phrase, code, detail[:_MAX_DETAIL])
    return Response(problem, status_code=status, headers=headers, media_type="application/problem+json")


def _describe(error: Exception) -> tuple[int, str, str]:
    if isinstance(error, errors.Refusal):
        return _STATUS[type(error)], error.code, error.message
    if isinstance(error, HTTPException) and error.status_code < 500:
        faults = error.extra if isinstance(error.extra, list) else []
        detail = "; ".join(f"{fault.get('key', 'body')}: {fault['message']}" for fault in faults)
        if detail == "data: 'data'":  # how Litestar says that the body is missing
            detail = "The request needs a body."
        elif isinstance(error.__cause__, SerializationException):
            detail = f"The body is not valid JSON in UTF-8, or holds half a surrogate pair: {error.detail}"
        return (
            error.status_code,
            _HTTP_CODES.get(error.status_code, "request.refused"),
            detail or error.detail,
        )
    if isinstance(error, HTTPException) and error.detail == "client disconnected prematurely":
        return 400, "request.stalled", "The rest of the request's body did not arrive."
    if isinstance(error, RecursionError):
        return 400, "request.invalid", "The JSON is nested too deeply."
    if isinstance(error, UnicodeDecodeError):
        return 400, "request.invalid", "The body is not UTF-8."
    if type(error) in (LookupError, UnicodeError):  # these very types come from looking up and running a codec
        return 400, "request.invalid", "A part of the form names a charset that cannot be read."
    log.error("request.failed", exc_info=error)
    if isinstance(error, CONNECTION_ERRORS):
        return 503, "database.unreachable", "The database cannot be reached. Try again shortly."
    return 500, "internal", "The server met a fault. Its log has it under this reply's X-Request-Id."
