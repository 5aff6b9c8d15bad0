"""Sign-in by OpenID Connect."""

from typing import Any
from urllib.parse import quote_plus

import jwt
from msgspec import Struct

from app.identity.code_flow import Flow, refused
from domain.identity.providers import OidcProvider, Person

_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_CLOCK_SKEW_S = 120


class _Metadata(Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None


class _Tokens(Struct):
    id_token: str
    access_token: str


async def address(provider: OidcProvider, flow: Flow) -> str:
    endpoint = (await _discover(provider, flow)).authorization_endpoint
    return flow.address(endpoint, client_id=provider.client_id, scope=provider.scope, nonce=flow.nonce)


async def person(provider: OidcProvider, flow: Flow, code: str) -> Person:
    metadata = await _discover(provider, flow)
    tokens = await _redeem(provider, flow, metadata, code)
    keys = await flow.ask(dict[str, Any], "GET", metadata.jwks_uri)
    claims = verified_claims(tokens.id_token, keys, metadata.issuer, provider.client_id, flow.nonce)
    if metadata.userinfo_endpoint:  # many providers keep names and groups out of the ID token
        headers = {"authorization": f"Bearer {tokens.access_token}"}
        more = await flow.ask(dict[str, Any], "GET", metadata.userinfo_endpoint, headers=headers)
        if more.get("sub") != claims["sub"]:
            raise refused("its user info is about someone else")
        claims = more | claims
    groups = claims.get(provider.groups_claim) or []
    return Person(
        f"{metadata.issuer} {claims['sub']}",
        str(claims.get(provider.username_claim) or claims.get("email") or claims["sub"]),
        str(claims.get("name") or ""),
        str(claims.get("email") or ""),
        frozenset(map(str, groups if isinstance(groups, list) else [groups])),
    )


def verified_claims(id_token: str, keys: dict[str, Any], issuer: str, client_id: str, nonce: str) -> dict[str, Any]:
    try:
        header = jwt.get_unverified_header(id_token)
        signers = [key for key in jwt.PyJWKSet.from_dict(keys).keys if key.public_key_use != "enc"]
        signers = [key for key in signers if header.get("kid") in (None, key.key_id) and key.key_type != "oct"]
        if not signers:
            raise refused("the ID token is signed with an unknown key")
        claims = jwt.decode(
            id_token,
            signers[0].key,
            _ALGORITHMS,
            options={"require": ["exp", "iat", "sub"]},
            audience=client_id,
            issuer=issuer,
            leeway=_CLOCK_SKEW_S,
        )
    except (jwt.PyJWTError, TypeError) as error:  # PyJWT raises the latter for a key of the wrong type
        raise refused(f"the ID token is not valid ({type(error).__name__})") from None
    if claims.get("nonce") != nonce or claims.get("azp", client_id) != client_id:
        raise refused("the ID token was issued for another sign-in")
    return claims


async def _discover(provider: OidcProvider, flow: Flow) -> _Metadata:
    issuer = provider.issuer.rstrip("/")
    metadata = await flow.ask(_Metadata, "GET", f"{issuer}/.well-known/openid-configuration")
    if metadata.issuer.rstrip("/") != issuer:
        raise refused("it names another issuer")
    return metadata


async def _redeem(provider: OidcProvider, flow: Flow, metadata: _Metadata, code: str) -> _Tokens:
    form, basic = flow.grant(code), None
    methods = metadata.token_endpoint_auth_methods_supported or ["client_secret_basic"]
    if provider.client_secret and "client_secret_basic" in methods:
        basic = quote_plus(provider.client_id), quote_plus(provider.client_secret)
    else:
        form["client_id"] = provider.client_id
        form |= {"client_secret": provider.client_secret} if provider.client_secret else {}
    return await flow.ask(_Tokens, "POST", metadata.token_endpoint, data=form, auth=basic)
