"""The cookies of a browser's session. They are `Secure` wherever that does not shut out plain HTTP."""

import time
from typing import Literal

from litestar.datastructures import Cookie

from app.api.http.call import COOKIE, Call
from app.identity.sessions import Tokens

REFRESH = "lobster_refresh"


def of_session(call: Call, tokens: Tokens | None) -> list[Cookie]:
    """With no tokens, the cookies that clear the session."""
    access, refresh = (tokens.access, tokens.refresh) if tokens else ("", "")
    seconds = tokens.bearer.session_ends - int(time.time()) if tokens else 0
    return [cookie(call, COOKIE, access, seconds, "/"), cookie(call, REFRESH, refresh, seconds, "/api/v1/auth/refresh")]


def cookie(
    call: Call, name: str, value: str, seconds: int, path: str, samesite: Literal["strict", "lax"] = "strict"
) -> Cookie:
    secure = call.scope["scheme"] == "https"
    return Cookie(name, path, value, max_age=seconds, httponly=True, samesite=samesite, secure=secure)
