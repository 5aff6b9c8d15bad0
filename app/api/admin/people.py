"""Managing accounts, roles, departments and the ways to sign in."""

from typing import Annotated, Any
from uuid import UUID

from litestar import get, post
from litestar.handlers import HTTPRouteHandler
from litestar.params import Parameter
from msgspec import Struct, structs

from app.api.configuration import Resource, with_secrets
from app.api.http.call import Call, needs
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, sliced, window
from app.api.http.router import Router
from app.api.http.uploads import UploadForm
from app.configuration.listing import items_at
from app.identity import passwords
from app.identity.directory_sync import Synced
from app.identity.roster import Wanted
from app.identity.user_import import ImportedUsers, import_users
from domain.configuration import Item
from domain.errors import Invalid
from domain.identity.departments import Department, subtree
from domain.identity.permissions import BUILT_IN_ROLES, Permission, duties
from domain.identity.providers import Directory, FeishuProvider, OidcProvider
from domain.identity.roles import CustomRole
from domain.identity.security import Security
from domain.identity.users import User
from projections.tables import Page


class _Users(Resource[User]):
    async def create(self, call: Call, value: User) -> Item[User]:
        if value.password is None:
            raise Invalid("request.invalid", "A new account needs a password.")
        return await super().create(call, structs.replace(value, password=await passwords.hashed(value.password)))

    async def update(self, call: Call, item_id: UUID, fields: dict[str, Any], version: int | None) -> Item[User]:
        if fields.get("password"):
            fields["password"] = await passwords.hashed(fields["password"])
        return await super().update(call, item_id, fields, version)

    def list_route(self) -> HTTPRouteHandler:
        shown = self.shown

        @get("/", name="list_users", opt=self.reading)
        async def list_all(
            request: Call,
            name: str | None = None,
            q: Annotated[str, Parameter(max_length=200)] = "",
            role: str | None = None,
            department_id: UUID | None = None,
            enabled: bool | None = None,
            limit: Limit = DEFAULT_LIMIT,
            cursor: Cursor = None,
        ) -> Page[shown]:  # type: ignore[valid-type]
            """Oldest first. `q` searches names and e-mail addresses, and `department_id` includes those below it.

            With `name`, only the account of that name.
            """
            node = request.node
            below = set(subtree(node.catalogue.all(Department), department_id)) if department_id else None
            if name is None and (wanted := Wanted(q, role, below, enabled)) != Wanted():
                found = sliced(await node.identity.roster.search(wanted), window(limit, cursor))
                page = Page(await items_at(node.log, User, found.items), found.next)
            else:
                page = await self.page(request, window(limit, cursor), name)
            return Page(await self.show(request, page.items), page.next)

        return list_all


_users = _Users(User)


@post("/users/import", opt=needs(Permission.USER_WRITE), status_code=200)
async def import_user_table(request: Call, data: UploadForm) -> ImportedUsers:
    """Make local accounts from a CSV or xlsx file. Rows with errors are reported, and the rest are made."""
    rows = await request.node.workers.run("app.identity.sheet:read_rows", await data.file.read())
    return await import_users(request.node.catalogue, rows, request.user.id)


@post("/users/{user_id:uuid}/sign-out", opt=needs(Permission.USER_WRITE), status_code=204)
async def sign_user_out(request: Call, user_id: UUID) -> None:
    """End all of an account's sessions and API tokens."""
    await _users.find(request, user_id)
    await request.node.identity.sessions.end(user_id)
    await request.node.audit.record(request.user.id, "user.signed_out", user_id)


@post("/directories/{item_id:uuid}/sync", opt=needs(Permission.SECURITY_WRITE), status_code=200)
async def sync_directory(request: Call, item_id: UUID) -> Synced:
    """Bring the directory's accounts up to date now. This also tests the connection."""
    node, directory = request.node, await with_secrets(request, Directory, item_id)
    await node.audit.record(request.user.id, "directory.sync_ordered", item_id)
    return await node.identity.directory_sync.run(directory)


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
        _users.router("/users"),
        Resource(CustomRole).router("/roles"),
        Resource(Department).router("/departments"),
        Resource(Security).router("/security"),
        Resource(Directory).router("/directories"),
        Resource(OidcProvider).router("/oidc-providers"),
        Resource(FeishuProvider).router("/feishu-providers"),
        import_user_table,
        sign_user_out,
        sync_directory,
        list_permissions,
    ],
)
