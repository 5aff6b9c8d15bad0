"""Setting up, signing in and signing out."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from litestar import Response, get, post
from msgspec import Meta, Struct

from app.api.account import api_tokens, providers
from app.api.http import cookies
from app.api.http.call import PUBLIC, SIGNED_IN, Call, require_database
from app.api.http.router import Router
from app.identity.sessions import Tokens
from domain.configuration import Name
from domain.errors import Forbidden
from domain.identity.permissions import Permission
from domain.identity.users import Password, User

Guess = Annotated[str, Meta(max_length=1024)]


class Credentials(Struct, forbid_unknown_fields=True):
    username: Annotated[str, Meta(max_length=200)]
    password: Guess
    provider_id: UUID | None = None
    """The directory to ask. Without it, the local account of that name is tried, or else each directory."""


class Setup(Struct, forbid_unknown_fields=True):
    token: str
    username: Name
    password: Password


class SetupState(Struct):
    needed: bool


class Renewal(Struct, forbid_unknown_fields=True):
    refresh_token: Guess | None = None


class PasswordChange(Struct, forbid_unknown_fields=True):
    current_password: Guess
    new_password: Password


class Session(Struct):
    """The tokens are null for a caller who came by cookie, so that no script in a page can get at them."""

    access_token: str | None
    refresh_token: str | None
    expires_in: int
    token_type: str = "Bearer"  # noqa: S105


class Me(Struct):
    id: UUID
    username: str
    display_name: str | None
    roles: list[str]
    permissions: list[Permission]
    department_id: UUID | None
    signed_in_with: str
    expires_in: int
    password_reset_at: datetime | None


@get("/setup", opt=PUBLIC)
async def get_setup(request: Call) -> SetupState:
    """Whether the first administrator is still to be made."""
    return SetupState(await request.node.identity.accounts.needs_setup())


@post("/setup", opt=PUBLIC)
async def set_up(request: Call, data: Setup) -> Response[Session]:
    """Make the first administrator, with the token of the set-up link, and sign in."""
    require_database(request.node)
    identity = request.node.identity
    await identity.accounts.set_up(data.token, data.username, data.password)
    return _session(request, await identity.sign_in.by_password(data.username, data.password))


@post("/login", opt=PUBLIC, status_code=200)
async def log_in(request: Call, data: Credentials) -> Response[Session]:
    """Get an access token and a refresh token. Browsers get them as HttpOnly cookies too."""
    require_database(request.node)
    if request.header(b"origin") and request.content_type[0] != "application/json":
        raise Forbidden("auth.csrf", "Sign in with JSON.")  # or another site's form could sign a visitor in as its own
    tokens = await request.node.identity.sign_in.by_password(data.username, data.password, data.provider_id)
    return _session(request, tokens)


@post("/refresh", opt=PUBLIC, status_code=200)
async def refresh_session(request: Call, data: Renewal) -> Response[Session]:
    """Exchange a refresh token for a new pair. Using an old one again ends the session."""
    require_database(request.node)
    token = data.refresh_token or request.credential_in_cookie(cookies.REFRESH) or ""
    return _session(request, await request.node.identity.sign_in.refresh(token), shown=bool(data.refresh_token))


@post("/logout", opt=SIGNED_IN, status_code=204)
async def log_out(request: Call) -> Response[None]:
    await request.node.identity.sessions.end(request.user.id, request.auth.session_id)
    await request.node.audit.record(request.user.id, "user.signed_out", request.user.id)
    return Response(None, cookies=cookies.of_session(request, None))


@post("/password", opt=SIGNED_IN, status_code=200)
async def change_password(request: Call, data: PasswordChange) -> Response[Session]:
    """Choose a new password. That ends all your sessions and API tokens, and opens a new session."""
    api_tokens.require_session(request)
    tokens = await request.node.identity.sign_in.change_password(request.user, data.current_password, data.new_password)
    return _session(request, tokens, shown=bool(request.header(b"authorization")))


@get("/me", opt=SIGNED_IN)
async def get_me(request: Call) -> Me:
    await request.node.catalogue.refresh()
    await request.node.catalogue.get(User, request.user.id, fresh=True)
    await request.check_access()
    user = request.user.value
    return Me(
        request.user.id,
        user.username,
        user.display_name,
        sorted(user.roles),
        sorted(request.permissions),
        user.department_id,
        request.auth.method,
        request.auth.seconds_left,
        user.password_reset_at,
    )


def _session(call: Call, tokens: Tokens, shown: bool = True) -> Response[Session]:
    access, refresh = (tokens.access, tokens.refresh) if shown else (None, None)
    return Response(Session(access, refresh, tokens.bearer.seconds_left), cookies=cookies.of_session(call, tokens))


router = Router(
    "/auth",
    route_handlers=[
        *(get_setup, set_up, log_in, refresh_session, log_out, change_password, get_me),
        *(providers.router, api_tokens.router),
    ],
    tags=["Sign-in"],
)
