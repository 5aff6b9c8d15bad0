"""What an account may do. A role is a named set of these codes."""

from collections.abc import Iterable, Mapping, Set
from enum import Enum, StrEnum

from domain.errors import Forbidden


class Permission(StrEnum):
    CHAT = "chat:use"
    AGENT_READ = "agent:read"
    """Browse and use the agents that one may see."""
    AGENT_CREATE = "agent:create"
    """Make personal agents. `AGENT_WRITE` manages the organisation's."""
    AGENT_SHARE = "agent:share"
    SKILL_CREATE = "skill:create"
    KNOWLEDGE_BASE_CREATE = "knowledge_base:create"

    SYSTEM_MANAGE = "system:manage"
    """Whatever in the system has no code of its own."""
    SETTINGS_READ = "settings:read"
    SETTINGS_WRITE = "settings:write"
    AGENT_WRITE = "agent:write"
    MODEL_READ = "model:read"
    MODEL_WRITE = "model:write"
    TOOL_READ = "tool:read"
    TOOL_WRITE = "tool:write"
    SKILL_READ = "skill:read"
    SKILL_WRITE = "skill:write"
    MCP_SERVER_READ = "mcp_server:read"
    MCP_SERVER_WRITE = "mcp_server:write"
    KNOWLEDGE_BASE_READ = "knowledge_base:read"
    KNOWLEDGE_BASE_WRITE = "knowledge_base:write"
    TEMPLATE_READ = "template:read"
    TEMPLATE_WRITE = "template:write"
    QUOTA_READ = "quota:read"
    QUOTA_WRITE = "quota:write"
    USAGE_READ = "usage:read"
    THREAD_ERASE = "thread:erase"

    USER_READ = "user:read"
    USER_WRITE = "user:write"
    ROLE_READ = "role:read"
    ROLE_WRITE = "role:write"
    DEPARTMENT_READ = "department:read"
    DEPARTMENT_WRITE = "department:write"
    SECURITY_READ = "security:read"
    SECURITY_WRITE = "security:write"
    """Identity providers, the lifetime of sessions, and the three-administrator mode."""

    CONFIGURATION_TRANSFER = "configuration:transfer"
    """Export and import those kinds that one may read and change anyway."""

    AUDIT_READ = "audit:read"
    AUDIT_CONSENT = "audit:consent"
    AUDIT_HOLD = "audit:hold"


_P = Permission
_WORK = frozenset({_P.CHAT, _P.AGENT_READ, _P.AGENT_CREATE, _P.AGENT_SHARE, _P.SKILL_CREATE, _P.KNOWLEDGE_BASE_CREATE})
_SHARED = frozenset({_P.USER_READ, _P.ROLE_READ, _P.DEPARTMENT_READ, _P.CONFIGURATION_TRANSFER})
"""Both kinds of administrator need these, so they are neither's duty."""


class Duty(Enum):
    """In the three-administrator mode, no account holds permissions of two duties."""

    ACCOUNTS = frozenset({_P.USER_WRITE, _P.ROLE_WRITE, _P.DEPARTMENT_WRITE, _P.SECURITY_READ, _P.SECURITY_WRITE})
    AUDIT = frozenset({_P.AUDIT_READ, _P.AUDIT_CONSENT, _P.AUDIT_HOLD})
    SYSTEM = frozenset(Permission) - _WORK - _SHARED - ACCOUNTS - AUDIT


BUILT_IN_ROLES: Mapping[str, frozenset[Permission]] = {
    "user": _WORK,
    "admin": Duty.SYSTEM.value | Duty.ACCOUNTS.value | _SHARED | {_P.AGENT_READ},
    "system_admin": Duty.SYSTEM.value | _SHARED | {_P.AGENT_READ},
    "account_admin": Duty.ACCOUNTS.value | _SHARED,
    "auditor": Duty.AUDIT.value,
}


def granted(roles: Iterable[str], custom: Mapping[str, frozenset[Permission]]) -> frozenset[Permission]:
    return frozenset[Permission]().union(*(BUILT_IN_ROLES.get(role) or custom.get(role) or () for role in roles))


def duties(permissions: Set[Permission]) -> list[Duty]:
    return [duty for duty in Duty if not duty.value.isdisjoint(permissions)]


def to_manage(area: str) -> tuple[Permission, Permission]:
    """What it takes to read, and to change, all the configuration of an area."""
    codes = {code.value: code for code in Permission}
    write = codes.get(f"{area}:write", _P.SYSTEM_MANAGE)
    read = codes.get(f"{area}:read", write)
    if read in _WORK:  # such a code lets people use the items that are meant for them, not read all
        read = write
    return read, write


def require(permission: Permission, held: Set[Permission]) -> None:
    if permission not in held:
        raise Forbidden("auth.forbidden", f"This needs the permission “{permission}”.")
