"""Personal API tokens."""

from datetime import datetime, timedelta
from typing import Annotated
from uuid import UUID

import asyncpg
from litestar import delete, get, post
from msgspec import Meta, Struct

from app.api.http.call import SIGNED_IN, Call
from app.api.http.paging import shaped
from app.api.http.router import Router
from app.identity.sessions import API_TOKEN
from domain.configuration import Name
from domain.errors import Conflict, Forbidden, Invalid, NotFound
from domain.identity.permissions import Permission, require
from projections.tables import Page

_MAX_TOKENS = 100


class NewApiToken(Struct, forbid_unknown_fields=True):
    name: Name
    scopes: Annotated[frozenset[Permission], Meta(min_length=1)]
    expires_in_days: Annotated[int, Meta(ge=1)] = 30


class ApiToken(Struct):
    id: UUID
    name: str
    scopes: list[Permission]
    created_at: datetime
    expires_at: datetime
    token: str | None
    """Only in the reply that makes it."""


@post("/")
async def create_api_token(request: Call, data: NewApiToken) -> ApiToken:
    """A token may do what both its scopes and its owner's roles allow."""
    require_session(request)
    node, user, sessions = request.node, request.user, request.node.identity.sessions
    for scope in data.scopes:
        require(scope, request.permissions)
    if data.expires_in_days > (most := node.catalogue.security.max_api_token_days):
        raise Invalid("api_token.too_long", f"A token may last at most {most} days.")
    if len(await sessions.api_tokens(user)) >= _MAX_TOKENS:
        raise Conflict("api_token.too_many", f"You may have {_MAX_TOKENS} tokens. Delete one first.")
    name, lifetime = (await node.catalogue.cipher(user.id)).encrypt(data.name.encode()), timedelta(data.expires_in_days)
    session = await sessions.open(user, API_TOKEN, lifetime, name, data.scopes)
    await node.audit.record(user.id, "api_token.created", session["id"], scopes=" ".join(session["scopes"]))
    return await _shown(request, session, sessions.tokens(session, lifetime).access)


@get("/")
async def list_api_tokens(request: Call) -> Page[ApiToken]:
    require_session(request)
    return Page([await _shown(request, one) for one in await request.node.identity.sessions.api_tokens(request.user)])


@delete("/{token_id:uuid}")
async def delete_api_token(request: Call, token_id: UUID) -> None:
    require_session(request)
    if not await request.node.identity.sessions.end(request.user.id, token_id):
        raise NotFound("api_token")
    await request.node.audit.record(request.user.id, "api_token.removed", token_id)


def require_session(call: Call) -> None:
    """Or a token could make itself a successor with more scopes or more time."""
    if call.auth.method == API_TOKEN:
        raise Forbidden("auth.session_required", "An API token cannot manage credentials. Sign in.")


async def _shown(call: Call, session: asyncpg.Record, token: str | None = None) -> ApiToken:
    cipher = await call.node.catalogue.cipher(call.user.id)
    return shaped(ApiToken, session, name=cipher.decrypt(session["name"]).decode(), token=token)


router = Router("/tokens", route_handlers=[create_api_token, list_api_tokens, delete_api_token], opt=SIGNED_IN)
