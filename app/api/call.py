"""The request as handlers see it, and the one guard that every route passes."""

from typing import Any
from uuid import UUID

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler

from app.log.stream import Stream
from app.node import Node
from domain.access import owned
from domain.configuration import Item
from domain.errors import Forbidden, NotFound, Unavailable
from domain.permissions import Permission
from domain.thread.state import Thread
from domain.users import User

COOKIE = "lobster_session"
CSRF_HEADER = "x-requested-with"


def needs(permission: Permission) -> dict[str, Any]:
    return {"rule": permission}


# A route declares `needs(...)` or one of these as its `opt`. One that declares nothing is refused.
PUBLIC = {"rule": "public"}
SIGNED_IN = {"rule": None}
USER = needs(Permission.CHAT)
ADMIN = needs(Permission.SYSTEM_MANAGE)
AUDITOR = needs(Permission.AUDIT_READ)


class Call(Request[Item[User], str, Any]):
    """`user` is the caller, and `auth` their token."""

    __slots__ = ()

    @property
    def node(self) -> Node:
        node: Node = self.app.state["node"]
        return node

    @property
    def address(self) -> str:
        return self.client.host if self.client else ""

    @property
    def permissions(self) -> frozenset[Permission]:
        return self.node.catalogue.permissions(self.user.value)

    async def check_access(self) -> None:
        """Refuses if the caller may no longer use this route. For replies that stay open."""
        await self.node.accounts.authenticate(self.auth, self.route_handler.opt["rule"])

    def header(self, name: bytes) -> str | None:
        """Cheaper than `headers`, which decodes them all."""
        for key, value in self.scope["headers"]:
            if key == name:
                return value.decode("latin-1")
        return None

    async def own_thread(self, thread_id: UUID) -> tuple[Stream[Thread], Thread]:
        """The caller's thread as it stands in the log now."""
        stream = await self.node.threads.fresh(thread_id)
        return stream, owned(stream.state, self.user.id)

    async def own_thread_of(self, noun: str, thread_id: UUID | None) -> Stream[Thread]:
        """The thread that a resource belongs to. Someone else's resource looks like a missing one."""
        try:
            if thread_id:
                return (await self.own_thread(thread_id))[0]
        except NotFound:
            pass
        raise NotFound(noun)


async def guard(call: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    assert isinstance(call, Call)
    rule = handler.opt["rule"]
    if rule == PUBLIC["rule"]:
        return
    node = call.node
    require_database(node)
    token = _token(call)
    call.scope["user"], call.scope["auth"] = await node.accounts.authenticate(token, rule), token


def require_database(node: Node) -> None:
    if not node.log.writer.connected.is_set():
        raise Unavailable("database.unreachable", "The database cannot be reached. Try again shortly.")
    if node.checkpoints.fault:
        raise Unavailable("log.mismatch", "The log does not match its checkpoints. An operator must look into it.")


def _token(call: Call) -> str | None:
    if authorization := call.header(b"authorization"):
        scheme, _, token = authorization.partition(" ")
        return token.strip() if scheme.lower() == "bearer" else None
    token_in_cookie = call.cookies.get(COOKIE)
    # Another origin's page can make a browser send the cookie, but not this header.
    if token_in_cookie and call.method not in ("GET", "HEAD") and not call.header(CSRF_HEADER.encode()):
        raise Forbidden("auth.csrf", "A change that is signed in by cookie needs the header X-Requested-With.")
    return token_in_cookie
