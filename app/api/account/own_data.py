"""What a person can learn about, and take of, their own data."""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from litestar import get
from litestar.response import Stream
from msgspec import Struct, json

from app.api.http.call import USER, Call
from app.api.http.paging import window
from app.api.http.router import Router
from app.api.threads.threads import deleted_thread
from app.api.threads.transcript import read_transcript
from app.evidence.archive import Members, sealed_zip
from app.node import Node
from domain.agents.skills import Skill, SkillEntry
from domain.configuration import Item, public_fields
from domain.erasure.holdings import DOCUMENT, SUBMISSION, THREAD
from domain.errors import NotFound
from domain.identity.users import User

_encoder = json.Encoder(enc_hook=str)  # asyncpg has its own type of UUID


class OwnRetention(Struct):
    """Null where nothing is erased on schedule."""

    deleted_thread_days: int | None
    idle_thread_days: int | None


@get("/retention")
async def get_own_retention(request: Call) -> OwnRetention:
    """When the caller's threads are erased."""
    retention = await request.node.erasure.custodian.retention()
    deleted = retention.periods().get((THREAD, True))
    return OwnRetention(deleted.days if deleted else None, retention.idle_thread_days)


@get("/export", media_type="application/zip")
async def export_own_data(request: Call) -> Stream:
    """All that the caller owns, but for passwords and credentials. Of a deleted thread, only when it goes."""
    node, user = request.node, request.user
    await node.audit.record(user.id, "user.data_exported", user.id)
    content = sealed_zip(node.checkpoints.signer, _members(node, user))
    return Stream(content, headers={"content-disposition": 'attachment; filename="lobster-data.zip"'})


async def _members(node: Node, user: Item[User]) -> Members:
    yield "account.json", _document(public_fields(user.value))
    yield "memories.json", _document((await node.memories.fresh(user.id)).memories)
    for target in await node.erasure.inventory.of(user.id):
        if target.kind == THREAD:
            async for name, member in _thread(node, target.id):
                yield f"threads/{target.id}/{name}", member
        elif target.kind == DOCUMENT:
            with suppress(NotFound):  # it is deleted, or still being uploaded
                stream, document = await node.knowledge.documents.open(target.id)
                original = partial(node.knowledge.documents.original, stream)
                content = await node.workspace.large_files.outgoing(document.size, original)
                yield f"documents/{target.id}/{document.name}", content
        elif target.kind == SUBMISSION:
            async for name, member in _submission(node, target.id):
                yield f"submissions/{target.id}/{name}", member
        elif (kind := node.catalogue.kinds.get(target.kind)) and (item := await node.catalogue.get(kind, target.id)):
            yield f"{target.kind}s/{target.id}.json", _document(public_fields(item.value))
            if isinstance(skill := item.value, Skill):
                entry = SkillEntry.of(Item(item.id, item.version, skill))
                yield f"skills/{target.id}.zip", await node.skills.export(entry)


async def _thread(node: Node, thread_id: UUID) -> Members:
    stream = await node.threads.fresh(thread_id)
    thread = stream.state
    if thread is None or thread.deleted:
        yield "deleted.json", _document(await deleted_thread(node, thread_id))
        return

    async def lines() -> AsyncIterator[bytes]:
        cursor: str | None = "0"
        while cursor:
            page = await read_transcript(node, stream, window(200, cursor))
            yield _encoder.encode_lines(page.items)
            cursor = page.next

    yield "thread.json", _document({"title": thread.title.title, "plan": thread.context.plan})
    yield "messages.jsonl", lines()
    for folder, files in ("uploads", thread.uploads), ("artifacts", thread.artifacts):
        for name, file in files.items():
            yield f"{folder}/{name}", await node.workspace.outgoing(stream, file.content)


async def _submission(node: Node, submission_id: UUID) -> Members:
    stream = await node.submissions.streams.fresh(submission_id)
    if (state := stream.state) and (filed := state.filed):
        outcome = {"status": state.status_at(datetime.now(UTC)), "comment": state.comment}
        yield "submission.json", _document({"path": filed.target.path, "note": filed.note, **outcome})
        yield (
            "file",
            await node.workspace.large_files.outgoing(filed.size, lambda: node.submissions.copy(stream, filed)),
        )


def _document(value: object) -> bytes:
    return json.format(_encoder.encode(value))


router = Router("/me", route_handlers=[get_own_retention, export_own_data], opt=USER, tags=["Own data"])
