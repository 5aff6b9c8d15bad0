"""The request as handlers see it, and the one guard that every route passes."""

from typing import Any
from uuid import UUID

from litestar import Request

from app.api.http.open_streams import OpenStreams
from app.identity.bearers import Bearer
from app.identity.gate import attribute_to, sign_in_required
from app.log.origin import Origin, origin
from app.log.stream import Stream
from app.node import Node
from domain.configuration import Item
from domain.errors import Forbidden, NotFound, Unavailable
from domain.identity.permissions import Permission, require
from domain.identity.users import User
from domain.thread.access import owned
from domain.thread.state import Thread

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


class Call(Request[Item[User], Bearer, Any]):
    """`user` is the caller, and `auth` what their token says."""

    __slots__ = ()

    @property
    def node(self) -> Node:
        node: Node = self.scope["litestar_app"].state["node"]
        return node

    @property
    def streams(self) -> OpenStreams:
        streams: OpenStreams = self.app.state["streams"]
        return streams

    @property
    def address(self) -> str:
        return self.client.host if self.client else ""

    @property
    def content_length(self) -> int | None:
        """Litestar's own decodes every header. The HTTP parser has checked that it is a number."""
        return int(length) if (length := self.header(b"content-length")) else None

    @property
    def permissions(self) -> frozenset[Permission]:
        return self.node.identity.gate.permissions(self.user, self.auth)

    async def check_access(self) -> None:
        """Refuses if the caller may not use this route. A reply that stays open asks again and again."""
        rule = self.route_handler.opt["rule"]
        self.scope["user"] = await self.node.identity.gate.user_of(self.auth, rule)
        if rule:
            require(rule, self.permissions)

    def check_room_for_stream(self) -> None:
        self.streams.check_room(self.user.id, self.node.catalogue.settings.max_streams_per_user)

    def credential_in_cookie(self, name: str) -> str | None:
        value = self.cookies.get(name)
        # Another origin's page can make a browser send the cookie, but not this header.
        if value and self.method not in ("GET", "HEAD") and not self.header(CSRF_HEADER.encode()):
            raise Forbidden("auth.csrf", "A change that is signed in by cookie needs the header X-Requested-With.")
        return value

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


async def guard(call: Request[Any, Any, Any]) -> None:
    """It is a `before_request` hook, because Litestar copies the handler each time that it calls a guard."""
    assert isinstance(call, Call)
    if call.method == "OPTIONS":  # Litestar answers it with a handler of its own, which has no rule and no body
        return
    node = call.node
    rule, user_agent = call.route_handler.opt["rule"], call.header(b"user-agent") or ""
    origin.set(Origin(address := call.address, user_agent))
    if rule == PUBLIC["rule"]:
        return
    require_database(node)
    token = _token(call)
    if not (token and (bearer := node.identity.sessions.bearers.read(token))):
        raise sign_in_required()
    origin.set(Origin(address, user_agent, bearer.method))
    await attribute_to(node.catalogue, bearer.user_id)
    call.scope["auth"] = bearer
    await call.check_access()


def require_database(node: Node) -> None:
    if not node.log.writer.connected.is_set():
        raise Unavailable("database.unreachable", "The database cannot be reached. Try again shortly.")
    if node.checkpoints.fault:
        raise Unavailable("log.mismatch", "The log does not match its checkpoints. An operator must look into it.")


def _token(call: Call) -> str | None:
    if authorization := call.header(b"authorization"):
        scheme, _, token = authorization.partition(" ")
        return token.strip() if scheme.lower() == "bearer" else None
    return call.credential_in_cookie(COOKIE)
