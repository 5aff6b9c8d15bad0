"""Tells an administrator whether code can be run on this node, and if not, why."""

from litestar import get, post
from msgspec import Struct

from app.api.http.call import Call, needs
from app.api.http.router import Router
from app.tools.code import libraries
from domain.identity.permissions import Permission


class SandboxStatus(Struct):
    available: bool
    fault: str | None
    libraries: str
    limits: dict[str, int]


@get("/", opt=needs(Permission.TOOL_READ))
async def get_sandbox(request: Call) -> SandboxStatus:
    return await _status(request, again=False)


@post("/test", opt=needs(Permission.TOOL_WRITE), status_code=200)
async def test_sandbox(request: Call) -> SandboxStatus:
    """Runs the self-test again, such as after bubblewrap was installed."""
    return await _status(request, again=True)


async def _status(call: Call, again: bool) -> SandboxStatus:
    await (sandbox := call.node.sandbox).check(again=again)
    return SandboxStatus(sandbox.fault is None, sandbox.fault, libraries(), sandbox.limits._asdict())


router = Router("/admin/sandbox", route_handlers=[get_sandbox, test_sandbox], tags=["Administration"])
