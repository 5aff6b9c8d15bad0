"""What administrators manage. No route here shows a conversation."""

from typing import Annotated, Any
from uuid import UUID

from litestar import Router, get, patch, post
from msgspec import Meta, Struct, structs

from app.api import models
from app.api.call import ADMIN, Call
from app.api.configuration import Resource, Revision, history
from app.api.paging import DEFAULT_LIMIT, Cursor, Limit
from app.identity import passwords
from domain.configuration import Item
from domain.errors import Conflict, Invalid
from domain.models import Model
from domain.settings import SETTINGS_ID, Settings
from domain.users import Role, User
from projections.tables import Page


class _Users(Resource[User]):
    async def create(self, call: Call, value: User) -> Item[User]:
        if value.password is None:
            raise Invalid("request.invalid", "A new account needs a password.")
        return await super().create(call, structs.replace(value, password=await passwords.hashed(value.password)))

    async def update(self, call: Call, item_id: UUID, fields: dict[str, Any], version: int | None) -> Item[User]:
        loses_access = fields.get("enabled") is False or Role.ADMIN not in fields.get("roles", [Role.ADMIN])
        if item_id == call.user.id and (loses_access or fields.get("password", "") is None):
            raise _locked_out()
        if fields.get("password"):
            fields["password"] = await passwords.hashed(fields["password"])
        item = await super().update(call, item_id, fields, version)
        if "password" in fields:
            await call.node.sessions.close_all(item_id)
        return item

    async def remove(self, call: Call, item_id: UUID) -> None:
        if item_id == call.user.id:
            raise _locked_out()
        await super().remove(call, item_id)


def _locked_out() -> Conflict:
    return Conflict("user.own_access", "You cannot take away your own access. Another administrator can.")


class ErasureOrder(Struct, forbid_unknown_fields=True):
    reason: Annotated[str, Meta(min_length=1, max_length=2000)]


_settings = Resource(Settings)
SavedSettings: Any = _settings.shown
SettingsChanges: Any = _settings.changes


@get("/settings")
async def get_settings(request: Call) -> SavedSettings:
    await request.node.catalogue.refresh()
    return (await _settings.show(request, [request.node.catalogue.settings_item]))[0]


@patch("/settings")
async def update_settings(request: Call, data: SettingsChanges) -> SavedSettings:
    return await _settings.change(request, SETTINGS_ID, data)


@get("/settings/history")
async def list_settings_history(request: Call, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None) -> Page[Revision]:
    await request.node.catalogue.refresh()
    return await history(request, request.node.catalogue.settings_item, limit, cursor)


@post("/threads/{thread_id:uuid}/erase", status_code=204)
async def erase_thread(request: Call, thread_id: UUID, data: ErasureOrder) -> None:
    """Destroy a thread's key, and so its content. This cannot be undone."""
    await request.node.erasure.erase_thread(thread_id, request.user.id, data.reason)


router = Router(
    "/admin",
    route_handlers=[
        Resource(Model).router("/models"),
        models.router,
        _Users(User).router("/users"),
        get_settings,
        update_settings,
        list_settings_history,
        erase_thread,
    ],
    opt=ADMIN,
    tags=["Administration"],
)
