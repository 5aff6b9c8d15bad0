"""Sign-in by Feishu or Lark, whose own page shows the QR code. It reports failures inside HTTP 200 too."""

from msgspec import Struct

from app.identity.code_flow import Flow, refused
from domain.identity.providers import FeishuProvider, Person

_UNKNOWN_CODE = 20003


class _Token(Struct):
    code: int = 0
    access_token: str = ""


class _Profile(Struct):
    open_id: str = ""
    tenant_key: str = ""
    name: str | None = None
    email: str | None = None


class _UserInfo(Struct):
    code: int = 0
    data: _Profile | None = None


async def address(provider: FeishuProvider, flow: Flow) -> str:
    return flow.address(provider.authorize_url, client_id=provider.client_id)


async def check(provider: FeishuProvider, flow: Flow) -> None:
    if (error := (await _token(provider, flow, "test")).code) != _UNKNOWN_CODE:
        raise refused(f"error {error}")


async def person(provider: FeishuProvider, flow: Flow, code: str) -> Person:
    token = await _token(provider, flow, code)
    if token.code or not token.access_token:
        raise refused(f"error {token.code}")
    info = await flow.ask(
        _UserInfo, "GET", provider.user_url, headers={"authorization": f"Bearer {token.access_token}"}
    )
    profile = info.data
    if info.code or not (profile and profile.open_id and profile.tenant_key):
        raise refused(f"error {info.code}")
    if provider.tenant_key not in (None, profile.tenant_key):
        raise refused("the person belongs to another organisation")
    name = profile.name or ""
    return Person(f"{profile.tenant_key} {profile.open_id}", name, name, profile.email or "")


async def _token(provider: FeishuProvider, flow: Flow, code: str) -> _Token:
    client = {"client_id": provider.client_id, "client_secret": provider.client_secret}
    return await flow.ask(_Token, "POST", provider.token_url, despite=400, json=flow.grant(code) | client)
