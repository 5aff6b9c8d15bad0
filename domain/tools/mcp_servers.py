"""MCP servers: where they are, who may use them, and with whose credentials."""

from typing import Annotated, Literal, Self
from uuid import UUID

from msgspec import Meta

from domain.addresses import Certificates, HeaderLines, header_fields, is_address
from domain.configuration import Configuration, Name
from domain.errors import Invalid
from domain.events import Code
from domain.identity.departments import Ancestry
from domain.identity.users import RoleNames, User
from domain.tools.policy import DEFAULT_TIMEOUT_MS, Approval, Timeout

Credential = Annotated[str, Meta(max_length=8000, pattern=r"\A[!-~]([ -~]*[!-~])?\Z")]
_Template = Annotated[str, Meta(max_length=200, pattern=r"\A[A-Za-z0-9_-]+:[ -~]*\{credential\}[ -~]*\Z")]


class McpServer(Configuration, frozen=True):
    """It has a `url` or a `command`. `approval`, `approver_role` and `timeout_ms` are the defaults of its tools."""

    kind = Code("mcp_server")
    secret_fields = ("headers",)
    flagged_fields = (*Configuration.flagged_fields, "approval", "approver_role", "credential_header")

    name: Name
    url: Annotated[str, Meta(max_length=2000)] | None = None
    legacy_sse: bool = False
    """The address speaks the old HTTP+SSE transport, not Streamable HTTP."""
    command: Name | None = None
    """The name of a command that the operator allowed with `lobster serve --mcp-command`."""
    headers: HeaderLines | None = None
    """One `Name: value` on each line."""
    ca_certificate: Certificates | None = None
    user_credentials: Literal["unused", "optional", "required"] = "unused"
    credential_header: _Template = "Authorization: Bearer {credential}"
    approval: Approval = "always"
    approver_role: Name | None = None
    timeout_ms: Timeout = DEFAULT_TIMEOUT_MS
    roles: RoleNames = frozenset()
    """If any are given, a person needs one of them."""
    department_ids: Annotated[frozenset[UUID], Meta(max_length=1000)] = frozenset()
    """If any are given, a person must be in one of them, or below it."""
    enabled: bool = True

    def __post_init__(self) -> None:
        if (self.url is None) == (self.command is None):
            raise ValueError("give either url or command")
        if self.command and self.user_credentials != "unused":
            raise ValueError("a command takes no user credentials")
        if "PRIVATE KEY" in (self.ca_certificate or ""):
            raise ValueError("ca_certificate must hold certificates only, and no private key")
        if self.url is not None and (not is_address(self.url) or " " in self.url):
            raise ValueError("url must be an address such as http://10.0.0.5:8000/mcp, with any account in headers")

    def check_replaces(self, before: Self, kept_secrets: frozenset[str]) -> None:
        # Otherwise an admin could read stored headers by pointing them at a server of their own.
        if kept_secrets and self.url != before.url:
            raise Invalid("mcp_server.headers_required", "Enter the headers again when you change the address.")

    def admits(self, user: User, ancestry: Ancestry) -> bool:
        by_role = not self.roles or not self.roles.isdisjoint(user.roles)
        return self.enabled and by_role and not (self.department_ids and self.department_ids.isdisjoint(ancestry.ids))

    def headers_with(self, credential: str | None) -> dict[str, str]:
        """A person's credential replaces the shared header of the same name."""
        lines = (self.headers or "").splitlines()
        if credential:
            lines.append(self.credential_header.replace("{credential}", credential))
        return header_fields(lines)


class McpCredential(Configuration, frozen=True):
    """One person's credential for one server. No admin route knows this kind."""

    kind = Code("mcp_credential")
    name_field = None
    secret_fields = ("bound",)
    resident = False

    user_id: UUID
    server_id: UUID
    bound: str | None = None
    """The credential and the address that it was given for, as one secret, so that they never part."""
