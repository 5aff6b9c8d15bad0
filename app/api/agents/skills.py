"""Skills. People manage their own under /skills, and administrators all others under /admin/skills."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from litestar import Response, delete, get, patch, post
from litestar.datastructures import UploadFile
from litestar.enums import RequestEncodingType
from litestar.handlers import HTTPRouteHandler
from litestar.params import Body, Parameter
from msgspec import Struct, structs

from app.api.configuration import Revision, RollBack, as_of, history
from app.api.http.call import USER, Call, needs
from app.api.http.downloads import attachment
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, sliced, window
from app.api.http.router import Router
from app.skills.bundle import MAX_BYTES
from domain.agents.skills import Scope, Shelf, Skill, SkillEntry
from domain.configuration import Item
from domain.errors import Invalid, NotFound
from domain.identity.departments import Department
from domain.identity.permissions import Permission
from projections.tables import Page

_MAX_BODY_BYTES = MAX_BYTES + (1 << 20)  # with room for the form around the files

Rule = Callable[[Call, Skill], bool]


@dataclass
class SkillUpload:
    files: list[UploadFile]


Upload = Annotated[SkillUpload, Body(media_type=RequestEncodingType.MULTI_PART)]


class SkillChanges(Struct, forbid_unknown_fields=True):
    enabled: bool
    version: int | None = None


class ListedSkill(Struct):
    id: UUID
    version: int
    name: str
    description: str
    scope: Scope
    department_id: UUID | None
    enabled: bool


class SkillDetails(ListedSkill):
    body: str
    files: list[str]


@post("/", request_max_body_size=_MAX_BODY_BYTES, opt=needs(Permission.SKILL_CREATE))
async def import_skill(request: Call, data: Upload) -> SkillDetails:
    """Send one zip, or a folder's files named by their relative paths. A known name gets a new version."""
    return await _import(request, Shelf(Scope.PERSONAL, request.user.id), data)


@post("/", request_max_body_size=_MAX_BODY_BYTES, opt=needs(Permission.SKILL_WRITE))
async def import_shared_skill(request: Call, data: Upload, department_id: UUID | None = None) -> SkillDetails:
    """Import a skill for one department and those under it, or for everyone."""
    if department_id and not await request.node.catalogue.get(Department, department_id, fresh=True):
        raise Invalid("department.unknown", "There is no such department.")
    return await _import(request, Shelf(Scope.DEPARTMENT if department_id else Scope.SYSTEM, department_id), data)


def _handlers(noun: str, reads: Rule, manages: Rule, writing: dict[str, Any]) -> list[HTTPRouteHandler]:
    @get("/", name=f"list_{noun}s")
    async def list_skills(request: Call, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None) -> Page[ListedSkill]:
        await request.node.catalogue.refresh()
        items = [item for item in request.node.skills.index.items.values() if reads(request, item.value)]
        return sliced(items, window(limit, cursor)).map(_listed)

    @get("/{skill_id:uuid}", name=f"get_{noun}")
    async def get_skill(request: Call, skill_id: UUID) -> SkillDetails:
        return await _details(request, await _find(request, skill_id, reads))

    @get("/{skill_id:uuid}/download", name=f"download_{noun}", media_type="application/zip")
    async def download_skill(
        request: Call, skill_id: UUID, version: Annotated[int | None, Parameter(ge=1)] = None
    ) -> Response[bytes]:
        """A zip that can be imported again. Only those who manage a skill get its earlier versions."""
        item = await _find(request, skill_id, manages if version else reads)
        if version:
            item = await as_of(request, item, version)
        node = request.node
        content = await node.workspace.large_files.outgoing(MAX_BYTES, lambda: node.skills.export(SkillEntry.of(item)))
        return attachment(f"{item.value.name}.zip", content)

    @get("/{skill_id:uuid}/history", name=f"list_{noun}_history")
    async def list_history(
        request: Call, skill_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
    ) -> Page[Revision]:
        return await history(request, await _find(request, skill_id, manages), limit, cursor)

    @patch("/{skill_id:uuid}", name=f"update_{noun}", opt=writing)
    async def update_skill(request: Call, skill_id: UUID, data: SkillChanges) -> ListedSkill:
        """Switch a skill on or off."""
        item = await _find(request, skill_id, manages)
        return _listed(await request.node.skills.switch(item, data.enabled, request.user.id, data.version))

    def switch(verb: str, enabled: bool) -> HTTPRouteHandler:
        @post(f"/{{skill_id:uuid}}/{verb}", name=f"{verb}_{noun}", opt=writing, status_code=200)
        async def switch_skill(request: Call, skill_id: UUID) -> ListedSkill:
            item = await _find(request, skill_id, manages)
            return _listed(await request.node.skills.switch(item, enabled, request.user.id, None))

        return switch_skill

    @post("/{skill_id:uuid}/roll-back", name=f"roll_back_{noun}", opt=writing, status_code=200)
    async def roll_back_skill(request: Call, skill_id: UUID, data: RollBack) -> ListedSkill:
        """Save an earlier version again, with its files, as the newest."""
        item = await _find(request, skill_id, manages)
        earlier = await as_of(request, item, data.to_version)
        return _listed(await request.node.skills.roll_back(item, earlier.value, request.user.id, data.version))

    @delete("/{skill_id:uuid}", name=f"delete_{noun}", opt=writing)
    async def delete_skill(request: Call, skill_id: UUID, version: int | None = None) -> None:
        """With `version`, it is refused if someone changed the skill since."""
        await request.node.skills.remove(await _find(request, skill_id, manages), request.user.id, version)

    changes = [update_skill, switch("enable", True), switch("disable", False), roll_back_skill, delete_skill]
    return [list_skills, get_skill, download_skill, list_history, *changes]


def _is_shared(_: Call, skill: Skill) -> bool:
    return skill.shelf.scope is not Scope.PERSONAL


def _is_own(call: Call, skill: Skill) -> bool:
    return skill.shelf.scope is Scope.PERSONAL and skill.shelf.holder_id == call.user.id


def _is_own_or_offered(call: Call, skill: Skill) -> bool:
    return _is_own(call, skill) or (skill.enabled and skill.shelf in call.node.skills.shelves(call.user))


async def _find(call: Call, skill_id: UUID, allows: Rule) -> Item[Skill]:
    await call.node.catalogue.refresh()
    item = call.node.skills.index.items.get(skill_id)
    if item is None or not allows(call, item.value):
        raise NotFound("skill")
    return item


async def _import(call: Call, shelf: Shelf, upload: SkillUpload) -> SkillDetails:
    async with call.node.workspace.large_files.slot(MAX_BYTES):  # what even a small zip may unpack to
        files = [(file.filename, await file.read()) for file in upload.files]
        skill = await call.node.skills.add(shelf, files, call.user.id)
    return await _details(call, skill)


def _listed(item: Item[Skill]) -> ListedSkill:
    skill, scope = item.value, item.value.shelf.scope
    department_id = skill.shelf.holder_id if scope is Scope.DEPARTMENT else None
    return ListedSkill(item.id, item.version, skill.name, skill.description, scope, department_id, skill.enabled)


async def _details(call: Call, item: Item[Skill]) -> SkillDetails:
    skills, entry = call.node.skills, SkillEntry.of(item)
    return SkillDetails(**structs.asdict(_listed(item)), body=await skills.body(entry), files=await skills.files(entry))


_own = [import_skill, *_handlers("skill", _is_own_or_offered, _is_own, needs(Permission.SKILL_CREATE))]
_shared = [import_shared_skill, *_handlers("shared_skill", _is_shared, _is_shared, needs(Permission.SKILL_WRITE))]
router = Router(
    "/",
    route_handlers=[
        Router("/skills", route_handlers=_own, opt=USER),
        Router("/admin/skills", route_handlers=_shared, opt=needs(Permission.SKILL_READ)),
    ],
    tags=["Skills"],
)
