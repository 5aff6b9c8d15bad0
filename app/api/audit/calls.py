"""One model call: what was sent, what came back, and the configuration in force."""

from typing import Any, Literal
from uuid import UUID

import asyncpg
from litestar import Response, get
from msgspec import Struct

from app.api.audit.views import CALLS
from app.api.http.call import Call
from app.api.http.paging import shaped
from app.log.queries import head_version
from app.node import Node
from domain.configuration import ConfigurationSaved
from domain.errors import NotFound, Unavailable
from domain.thread.events import ModelAnswered, ModelCalled, RunStarted, Version
from domain.thread.transcript import Message, message_of
from projections import model_calls


class InForce(Struct):
    id: UUID
    version: int
    kind: str | None
    """Null for what the log does not hold, such as a built-in skill or settings that were never changed."""
    value: dict[str, Any] | None
    """Never with secrets. Null too once the item is erased."""


class AuditedCall(Struct):
    call: CALLS.shown  # type: ignore[name-defined]
    request_digest: str | None
    request_check: Literal["matches", "damaged", "erased"]
    reply: Message | None
    """Null while the call is running, and once the thread is erased."""
    error_message: str | None
    configuration: list[InForce]


@get("/calls/{call_id:uuid}")
async def get_model_call(request: Call, call_id: UUID) -> AuditedCall:
    """The request is produced again, and compared with the SHA-256 that was recorded before it was sent."""
    node, row = request.node, await _open(request, call_id, "audit.call_read")
    thread_id, version = row["thread_id"], row["version"]
    stored = (await node.log.pick([(thread_id, version)]))[thread_id, version]
    called = stored.record.event
    assert isinstance(called, ModelCalled)
    reply, error = await _outcome(node, row) if stored.readable else (None, None)
    versions = dict.fromkeys([Version(called.model_id, called.model_version), *await _fixed_for_run(node, row)])
    configuration = await _in_force(node, list(versions))
    return AuditedCall(
        shaped(CALLS.shown, row), called.digest or None, await _check(node, row), reply, error, configuration
    )


@get("/calls/{call_id:uuid}/request", media_type="application/json")
async def get_model_request(request: Call, call_id: UUID) -> Response[bytes]:
    """The body of the request, byte for byte as it was sent."""
    row = await _open(request, call_id, "audit.request_read")
    return Response(await request.node.requests.reproduce(row["thread_id"], row["version"]))


async def _open(call: Call, call_id: UUID, action: str) -> asyncpg.Record:
    row = await model_calls.find(await call.node.views.settled(), call_id)
    if row is None:
        raise NotFound("call")
    await call.node.audit.record(call.user.id, action, row["thread_id"], call_id=str(call_id))
    return row


async def _check(node: Node, row: asyncpg.Record) -> Literal["matches", "damaged", "erased"]:
    try:
        await node.requests.reproduce(row["thread_id"], row["version"])
    except NotFound:
        return "erased"
    except Unavailable:
        return "damaged"
    return "matches"


async def _outcome(node: Node, row: asyncpg.Record) -> tuple[Message | None, str | None]:
    last = await head_version(node.log.pool, row["thread_id"])
    async for records in node.log.read(row["thread_id"], row["version"], last, topic="model.answered.%"):
        for record in records:
            if isinstance(answer := record.event, ModelAnswered) and answer.call_id == row["id"]:
                return message_of(record, masked=False), answer.error_message or None
    return None, None


async def _fixed_for_run(node: Node, row: asyncpg.Record) -> tuple[Version, ...]:
    pointers = await node.log.pool.fetch("select thread_id, version from runs where id = $1", row["run_id"])
    starts = [stored.record.event for stored in (await node.log.pick((p[0], p[1]) for p in pointers)).values()]
    return next((start.configuration for start in starts if isinstance(start, RunStarted)), ())


async def _in_force(node: Node, versions: list[Version]) -> list[InForce]:
    stored = await node.log.pick((one.id, one.version) for one in versions)

    def shown(one: Version) -> InForce:
        found = stored.get((one.id, one.version))
        if found and isinstance(saved := found.record.event, ConfigurationSaved):
            return InForce(one.id, one.version, saved.kind, saved.value if found.readable else None)
        return InForce(one.id, one.version, None, None)

    return list(map(shown, versions))


routes = [get_model_call, get_model_request]
