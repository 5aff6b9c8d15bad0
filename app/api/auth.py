"""Setting up, signing in and signing out."""

from typing import Annotated
from uuid import UUID

from litestar import Response, Router, get, post
from litestar.datastructures import Cookie
from msgspec import Meta, Struct

from app.api.call import COOKIE, PUBLIC, SIGNED_IN, Call, require_database
from app.identity.sessions import LIFETIME
from domain.configuration import Name
from domain.users import Password


class Credentials(Struct, forbid_unknown_fields=True):
    username: Annotated[str, Meta(max_length=200)]
    password: Annotated[str, Meta(max_length=1024)]


class Setup(Struct, forbid_unknown_fields=True):
    token: str
    username: Name
    password: Password


class SetupState(Struct):
    needed: bool


class Session(Struct):
    access_token: str
    expires_in: int
    token_type: str = "Bearer"  # noqa: S105


class Me(Struct):
    id: UUID
    username: str
    roles: list[str]
    department_id: UUID | None


@get("/setup", opt=PUBLIC)
async def get_setup(request: Call) -> SetupState:
    """Whether the first administrator is still to be made."""
    return SetupState(await request.node.accounts.needs_setup())


@post("/setup", opt=PUBLIC)
async def set_up(request: Call, data: Setup) -> Response[Session]:
    """Make the first administrator, with the token of the set-up link, and sign in."""
    require_database(request.node)
    await request.node.accounts.set_up(data.token, data.username, data.password)
    return await _signed_in(request, data.username, data.password)


@post("/login", opt=PUBLIC, status_code=200)
async def log_in(request: Call, data: Credentials) -> Response[Session]:
    """Get a bearer token. Browsers get it as an HttpOnly cookie too."""
    require_database(request.node)
    return await _signed_in(request, data.username, data.password)


@post("/logout", opt=SIGNED_IN, status_code=204)
async def log_out(request: Call) -> Response[None]:
    await request.node.sessions.close(request.auth)
    return Response(None, cookies=[Cookie(COOKIE, value="", max_age=0)])


@get("/me", opt=SIGNED_IN)
async def get_me(request: Call) -> Me:
    user = request.user.value
    return Me(request.user.id, user.username, sorted(user.roles), user.department_id)


async def _signed_in(call: Call, username: str, password: str) -> Response[Session]:
    token, seconds = (
        await call.node.accounts.sign_in(username, password, call.address),
        int(LIFETIME.total_seconds()),
    )
    secure = call.scope["scheme"] == "https"
    cookie = Cookie(COOKIE, value=token, max_age=seconds, httponly=True, samesite="strict", secure=secure)
    return Response(Session(token, seconds), cookies=[cookie])


router = Router("/auth", route_handlers=[get_setup, set_up, log_in, log_out, get_me], tags=["Sign-in"])
