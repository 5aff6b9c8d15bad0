"""Signing in at an identity provider. A browser is sent to these routes, so they answer by sending it on."""

from typing import Annotated, Any
from urllib.parse import quote, urlencode
from uuid import UUID

from litestar import get
from litestar.datastructures import Cookie
from litestar.params import Parameter
from litestar.response import Redirect
from msgspec import Struct

from app.api.http import cookies
from app.api.http.call import PUBLIC, Call, require_database
from app.api.http.router import Router
from app.identity import feishu, oidc
from app.identity.code_flow import PATIENCE_S, Attempt, open_flow, refused
from domain.configuration import Item
from domain.errors import NotFound, Refusal
from domain.identity.providers import PROVIDER_KINDS, FeishuProvider, OidcProvider
from projections.tables import Page

_ATTEMPT_COOKIE = "lobster_attempt"
_PROTOCOLS: dict[type, Any] = {OidcProvider: oidc, FeishuProvider: feishu}
_FAILURES_PER_MINUTE = 120


class OfferedProvider(Struct):
    id: UUID
    name: str
    kind: str


@get("/")
async def list_sign_in_providers(request: Call) -> Page[OfferedProvider]:
    await request.node.catalogue.refresh()
    providers = [one for kind in PROVIDER_KINDS for one in request.node.catalogue.all(kind).values()]
    return Page([OfferedProvider(one.id, one.value.name, one.value.kind) for one in providers if one.value.enabled])


@get("/{provider_id:uuid}/start", status_code=303)
async def start_sign_in(
    request: Call, provider_id: UUID, next: Annotated[str, Parameter(pattern=r"^/[\w/-]{0,200}$")] = "/"
) -> Redirect:
    """Go to the provider. `next` is the page to come back to."""
    provider, keys = await _find(request, provider_id), request.node.log.keys
    base = request.node.catalogue.security.public_url or str(request.base_url)
    attempt = Attempt.begin(provider_id, base.rstrip("/") + _callback(provider_id), next)
    try:
        async with open_flow(keys, provider.value, attempt) as flow:
            address = await _PROTOCOLS[type(provider.value)].address(provider.value, flow)
    except Refusal as refusal:
        return await _failed(request, provider_id, refusal)
    return _go(address, [_attempt_cookie(request, provider_id, attempt.cookie(keys))])


@get("/{provider_id:uuid}/callback", status_code=303)
async def finish_sign_in(request: Call, provider_id: UUID, code: str = "") -> Redirect:
    """Where the provider sends the browser back to."""
    provider, keys = await _find(request, provider_id), request.node.log.keys
    try:
        state = request.query_params.get("state", "")
        attempt = Attempt.resume(keys, request.cookies.get(_ATTEMPT_COOKIE, ""), provider_id, state)
        if not code:
            raise refused("it was declined")
        async with open_flow(keys, provider.value, attempt) as flow:
            person = await _PROTOCOLS[type(provider.value)].person(provider.value, flow, code)
    except Refusal as refusal:
        return await _failed(request, provider_id, refusal)
    try:
        tokens = await request.node.identity.sign_in.as_person(provider, person)
    except Refusal as refusal:
        return _back(refusal)
    spent = _attempt_cookie(request, provider_id, "")
    return _go(f"/#{quote(attempt.next)}", [spent, *cookies.of_session(request, tokens)])


async def _find(call: Call, provider_id: UUID) -> Item[Any]:
    require_database(call.node)
    await call.node.catalogue.refresh()
    provider = call.node.identity.gate.provider(provider_id)
    if not provider or type(provider.value) not in _PROTOCOLS:
        raise NotFound("provider")
    return provider


async def _failed(call: Call, provider_id: UUID, refusal: Refusal) -> Redirect:
    call.node.identity.audited_refusals.use(call.address, _FAILURES_PER_MINUTE)
    await call.node.audit.record(None, "user.sign_in_failed", provider_id, reason=refusal.message)
    return _back(refusal)


def _back(refusal: Refusal) -> Redirect:
    return _go("/#/sign-in?" + urlencode({"error": refusal.code}), [])


def _go(address: str, with_cookies: list[Cookie]) -> Redirect:
    return Redirect(address, status_code=303, cookies=with_cookies)


def _attempt_cookie(call: Call, provider_id: UUID, value: str) -> Cookie:
    # Lax, because the browser comes back from another site.
    return cookies.cookie(call, _ATTEMPT_COOKIE, value, PATIENCE_S if value else 0, _callback(provider_id), "lax")


def _callback(provider_id: UUID) -> str:
    return f"/api/v1/auth/providers/{provider_id}/callback"


router = Router("/providers", route_handlers=[list_sign_in_providers, start_sign_in, finish_sign_in], opt=PUBLIC)
