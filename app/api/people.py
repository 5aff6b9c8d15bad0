"""Managing accounts, roles, departments and the ways to sign in."""

from typing import Any
from uuid import UUID

from litestar import Router, get
from msgspec import Struct, structs

from app.api.call import Call, needs
from app.api.configuration import Resource
from app.identity import passwords
from domain.configuration import Item
from domain.departments import Department
from domain.errors import Invalid
from domain.permissions import BUILT_IN_ROLES, Permission, duties
from domain.roles import CustomRole
from domain.security import Security
from domain.users import User
from projections.tables import Page


class _Users(Resource[User]):
    async def create(self, call: Call, value: User) -> Item[User]:
        if value.password is None:
            raise Invalid("request.invalid", "A new account needs a password.")
        return await super().create(call, structs.replace(value, password=await passwords.hashed(value.password)))

    async def update(self, call: Call, item_id: UUID, fields: dict[str, Any], version: int | None) -> Item[User]:
        if fields.get("password"):
            fields["password"] = await passwords.hashed(fields["password"])
        item = await super().update(call, item_id, fields, version)
        if "password" in fields:
            await call.node.sessions.close_all(item_id)
        return item


class ListedPermission(Struct):
    code: Permission
    duty: str | None
    built_in_roles: list[str]


@get("/permissions", opt=needs(Permission.ROLE_READ))
async def list_permissions() -> Page[ListedPermission]:
    """The codes that a role can hold."""
    return Page(
        [
            ListedPermission(
                code,
                next((duty.name.lower() for duty in duties({code})), None),
                [role for role, codes in BUILT_IN_ROLES.items() if code in codes],
            )
            for code in Permission
        ]
    )


router = Router(
    "/",
    route_handlers=[
        _Users(User).router("/users"),
        Resource(CustomRole).router("/roles"),
        Resource(Department).router("/departments"),
        Resource(Security).router("/security"),
        list_permissions,
    ],
)
