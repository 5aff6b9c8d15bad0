"""The tools, and an administrator's switches for each."""

from typing import Literal
from uuid import UUID, uuid4

from litestar import get, patch
from msgspec import UNSET, Struct, UnsetType, convert, to_builtins

from app.api.configuration import Resource
from app.api.http.call import ADMIN, Call, needs
from app.api.http.router import Router
from app.tools.tool import Tool
from domain.agents.agent import Ids
from domain.agents.templates import Template
from domain.configuration import Name, check_version
from domain.errors import NotFound
from domain.identity.permissions import Permission
from domain.thread.events import Risk
from domain.tools.policy import DEFAULT_TIMEOUT_MS, Timeout, ToolPolicy
from projections.tables import Page


class ListedTool(Struct):
    name: str
    title: str
    title_zh: str
    description: str
    category: str
    risk: Risk
    enabled: bool
    approval: Literal["always", "never"]
    timeout_ms: int
    department_ids: tuple[UUID, ...] | None
    outside: bool
    read_only: bool
    approver_role: str | None
    policy_id: UUID | None
    version: int
    """Of the policy, or 0 while it has none."""


class ToolChanges(Struct, forbid_unknown_fields=True):
    enabled: bool | UnsetType = UNSET
    approval: Literal["always", "never"] | UnsetType | None = UNSET
    timeout_ms: Timeout | UnsetType | None = UNSET
    read_only: bool | UnsetType = UNSET
    approver_role: Name | UnsetType | None = UNSET
    department_ids: Ids | UnsetType | None = UNSET
    version: int | UnsetType = UNSET


@get("/tools", opt=needs(Permission.TOOL_READ))
async def list_tools(request: Call) -> Page[ListedTool]:
    await request.node.catalogue.refresh()
    return Page([_listed(request, tool) for tool in request.node.tools.all().values()])


@patch("/tools/{name:str}", opt=needs(Permission.TOOL_WRITE))
async def update_tool(request: Call, name: str, data: ToolChanges) -> ListedTool:
    """Saves the tool's policy, which is under /admin/tool-policies with its history."""
    await request.node.catalogue.refresh()
    if not (tool := request.node.tools.all().get(name)):
        raise NotFound("tool")
    catalogue, fields = request.node.catalogue, to_builtins(data)
    version = fields.pop("version", None)
    if saved := await catalogue.named(ToolPolicy, name):
        await catalogue.update(ToolPolicy, saved.id, fields, request.user.id, version)
    else:
        check_version(0, version)
        await catalogue.create(uuid4(), convert(fields | {"name": name}, ToolPolicy), request.user.id)
    return _listed(request, tool)


def _listed(call: Call, tool: Tool) -> ListedTool:
    tools = call.node.tools
    policy, saved = tools.policy(tool), tools.saved_policy(tool.name)
    return ListedTool(
        tool.name,
        *tool.titles,
        description=tool.spec.description,
        category=tool.category,
        risk=tool.risk,
        enabled=policy.enabled,
        approval="always" if tools.needs_approval(tool) else "never",
        timeout_ms=policy.timeout_ms or DEFAULT_TIMEOUT_MS,
        department_ids=policy.department_ids,
        outside=tool.outside,
        read_only=policy.read_only,
        approver_role=policy.approver_role,
        policy_id=saved.id if saved else None,
        version=saved.version if saved else 0,
    )


router = Router(
    "/admin",
    route_handlers=[
        list_tools,
        update_tool,
        Resource(ToolPolicy).router("/tool-policies"),
        Resource(Template).router("/templates"),
    ],
    opt=ADMIN,
    tags=["Administration"],
)
