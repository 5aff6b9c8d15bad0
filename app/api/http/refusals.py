"""Puts refusals in the audit log."""

import contextlib
from collections.abc import Iterable
from uuid import UUID

from litestar.types import Scope

from app.database.connections import CONNECTION_ERRORS
from app.log.origin import origin
from app.node import Node
from domain.errors import Conflict, Forbidden, Refusal

_PER_MINUTE = 120
"""For one caller. The log is for ever, so a flood past this is only in the API call log."""


async def audit_refusal(error: Exception, scope: Scope) -> None:
    if not isinstance(error, Refusal):
        return
    to_admin = isinstance(error, Conflict) and scope["path"].startswith("/api/v1/admin/")
    if not (to_admin or isinstance(error, Forbidden) or error.code == "auth.throttled"):
        return
    node: Node = scope["litestar_app"].state["node"]
    actor_id = scope["user"].id if "user" in scope else None
    named: Iterable[object] = scope["path_params"].values()
    resource_id = next((value for value in named if isinstance(value, UUID)), None)
    route = f"{scope.get('method')} {scope['path_template']}"
    with contextlib.suppress(Refusal, *CONNECTION_ERRORS):  # the caller is still to get the first refusal
        node.identity.audited_refusals.use(actor_id or origin.get().address, _PER_MINUTE)
        await node.audit.record(actor_id, "request.refused", resource_id, route=route, reason=error.code)
