"""Makes local accounts from the rows of a table. A bad row is reported, and the others go on."""

import re
from typing import Any
from uuid import UUID, uuid4

from msgspec import Struct, structs

from app.configuration.catalogue import Catalogue
from app.identity import passwords
from domain.configuration import parsed
from domain.errors import Conflict, Forbidden, Invalid
from domain.identity.departments import Department
from domain.identity.users import User
from domain.names import canonical

_HEADINGS = {
    "username": "用户名",
    "password": "密码",
    "display_name": "姓名",
    "email": "邮箱",
    "roles": "角色",
    "department": "部门",
}
_COLUMNS = {heading: column for column, chinese in _HEADINGS.items() for heading in (column, chinese)}


class RowError(Struct):
    row: int
    """As a spreadsheet numbers it: the header is row 1."""
    code: str
    detail: str


class ImportedUsers(Struct):
    ignored_columns: list[str]
    created: int = 0
    errors: list[RowError] = []


async def import_users(catalogue: Catalogue, rows: list[list[str]], actor_id: UUID) -> ImportedUsers:
    header = rows[0] if rows else []
    columns = [_COLUMNS.get(canonical(heading)) for heading in header]
    if "username" not in columns:
        raise Invalid("import.no_header", f"The first row must name the columns, of: {', '.join(_HEADINGS)}.")
    report = ImportedUsers([heading for heading, column in zip(header, columns, strict=True) if heading and not column])
    for number, row in enumerate(rows[1:], 2):
        cells = {column: cell.strip() for column, cell in zip(columns, row, strict=False) if column and cell.strip()}
        if not cells:
            continue
        try:
            await catalogue.create(uuid4(), await _account(catalogue, cells), actor_id)
            report.created += 1
        except (Invalid, Conflict, Forbidden) as refusal:
            report.errors.append(RowError(number, refusal.code, refusal.message))
    return report


async def _account(catalogue: Catalogue, cells: dict[str, Any]) -> User:
    if roles := cells.get("roles"):
        cells["roles"] = [role.strip() for role in re.split("[,;，；、]", roles) if role.strip()]
    if name := cells.pop("department", None):
        if not (department := await catalogue.named(Department, name)):
            raise Invalid("department.unknown", f"There is no department “{name[:200]}”.")
        cells["department_id"] = department.id
    user = parsed(User, cells)
    return structs.replace(user, password=await passwords.hashed(user.password)) if user.password else user
