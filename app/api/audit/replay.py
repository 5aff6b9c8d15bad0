"""One thread, as it stood at any version."""

from datetime import datetime
from typing import Annotated, Any, TypeVar
from uuid import UUID

from litestar import Response, get
from litestar.params import Parameter
from msgspec import Struct, to_builtins

from app.api.http import downloads
from app.api.http.call import Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, window
from app.api.http.router import Router
from app.api.threads.transcript import Transcript, read_transcript
from app.log.log import Stored
from app.log.stream import Stream
from app.node import Node
from domain.errors import NotFound
from domain.events import Event, Record
from domain.thread.events import FileEvent, HistoryCompacted, ThreadRewound
from domain.thread.replay import Moment, Replay, SentMessage
from domain.thread.state import Thread
from projections import file_versions
from projections.tables import Page, Window

E = TypeVar("E", bound=Event)
AtVersion = Annotated[int | None, Parameter(ge=0, description="The latest by default")]


class AuditedEvent(Struct):
    version: int
    topic: str
    recorded_at: datetime
    actor_id: UUID | None
    hash: str
    data: dict[str, Any] | None


class Branch(Struct):
    """The messages after `to_version` that the edit at `version` took out of the transcript."""

    version: int
    at: datetime
    to_version: int


class ListedCompaction(Struct):
    version: int
    at: datetime
    keep_from: int
    summary: str


class Compaction(Struct):
    preface: str
    """What the model was sent from then on, in place of `replaced`."""
    replaced: list[SentMessage]


@get("/")
async def replay_thread(request: Call, thread_id: UUID, at_version: AtVersion = None) -> Moment:
    """The title, plan, files and open requests as they stood at a version. 404 once the thread is erased."""
    stream = await _open(request, thread_id, "audit.thread_read", at_version)
    if at_version is None or at_version >= stream.head.version:
        return (await _as_it_stands(request.node, stream)).moment()
    return (await _replayed(stream, max(at_version, 1))).moment()


@get("/events")
async def list_events(
    request: Call, thread_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[AuditedEvent]:
    """A thread's events. `data` is null once the thread is erased."""
    stream = await _open(request, thread_id, "audit.events_read")
    after = window(limit, cursor).after
    last = min(after + limit, stream.head.version)
    stored = await request.node.log.pick((thread_id, version) for version in range(after + 1, last + 1))
    return Page([_audited(stored[key]) for key in sorted(stored)], str(last) if last < stream.head.version else None)


@get("/events/{version:int}/file", media_type="application/octet-stream")
async def download_stored_file(request: Call, thread_id: UUID, version: int) -> Response[bytes]:
    """The upload or artifact that this event stored, also if it was replaced or removed since."""
    stream = await _open(request, thread_id, "audit.file_downloaded", version)
    file = await _event(stream, version, FileEvent, "file")
    return downloads.attachment(file.name, await request.node.workspace.outgoing(stream, file.content))


@get("/messages")
async def replay_messages(
    request: Call, thread_id: UUID, at_version: AtVersion = None, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Transcript:
    """The transcript as it stood at a version, unmasked."""
    stream = await _open(request, thread_id, "audit.messages_read", at_version)
    return await read_transcript(request.node, stream, window(limit, cursor), at_version=at_version, masked=False)


@get("/branches")
async def list_branches(
    request: Call, thread_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[Branch]:
    """The edits and regenerations, oldest first."""
    stream = await _open(request, thread_id, "audit.branches_read")
    page = await _of_kind(stream, ThreadRewound, window(limit, cursor))
    return page.map(lambda record: Branch(record.originator_version, record.at, record.event.to_version))


@get("/branches/{version:int}")
async def replay_branch(
    request: Call, thread_id: UUID, version: int, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Transcript:
    """The messages that the edit at this version took away, unmasked."""
    stream = await _open(request, thread_id, "audit.branch_read", version)
    edit = await _event(stream, version, ThreadRewound, "branch")
    after = max(window(limit, cursor).after, edit.to_version)
    return await read_transcript(request.node, stream, Window(limit, after), at_version=version - 1, masked=False)


@get("/compactions")
async def list_compactions(
    request: Call, thread_id: UUID, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[ListedCompaction]:
    stream = await _open(request, thread_id, "audit.compactions_read")
    page = await _of_kind(stream, HistoryCompacted, window(limit, cursor))
    return page.map(lambda r: ListedCompaction(r.originator_version, r.at, r.event.keep_from, r.event.summary))


@get("/compactions/{version:int}")
async def get_compaction(request: Call, thread_id: UUID, version: int) -> Compaction:
    """A compaction beside what it replaced."""
    stream = await _open(request, thread_id, "audit.compaction_read", version)
    compaction = await _event(stream, version, HistoryCompacted, "compaction")
    return Compaction(compaction.preface, (await _replayed(stream, version - 1)).replaced_by(compaction))


async def _open(call: Call, thread_id: UUID, action: str, version: int | None = None) -> Stream[Thread]:
    stream = await call.node.threads.fresh(thread_id)
    if stream.state is None:
        raise NotFound("thread")
    await call.node.audit.record(
        call.user.id, action, thread_id, **{} if version is None else {"version": str(version)}
    )
    return stream


async def _as_it_stands(node: Node, stream: Stream[Thread]) -> Replay:
    """The node has folded the whole thread already."""
    thread, head = stream.state, (stream.id, stream.head.version)
    if stream.erased or thread is None:
        raise NotFound("thread")
    files = [*thread.uploads.values(), *thread.artifacts.values()]
    stored_at = await file_versions.events_of(await node.views.settled(), files)
    return Replay(thread, (await node.log.pick([head]))[head].record, stored_at)


async def _replayed(stream: Stream[Thread], version: int) -> Replay:
    if stream.erased:
        raise NotFound("thread")
    replay = Replay()
    async for records in stream.log.read(stream.id, 1, version):
        for record in records:
            replay.add(record)
    return replay


async def _event(stream: Stream[Thread], version: int, kind: type[E], noun: str) -> E:
    if 1 <= version <= stream.head.version:
        stored = (await stream.log.pick([(stream.id, version)]))[stream.id, version]
        if stored.readable and isinstance(stored.record.event, kind):
            return stored.record.event
    raise NotFound(noun)


async def _of_kind(stream: Stream[Thread], kind: type[Event], wanted: Window) -> Page[Any]:
    found: list[Record] = []
    async for records in stream.log.read(stream.id, wanted.after + 1, stream.head.version, _any_version(kind)):
        found += records
        if len(found) > wanted.limit:
            return Page(found[: wanted.limit], str(found[wanted.limit - 1].originator_version))
    return Page(found)


def _any_version(kind: type[Event]) -> str:
    return kind.topic.rpartition(".")[0] + ".%"


def _audited(stored: Stored) -> AuditedEvent:
    record = stored.record
    data = to_builtins(record.event) if stored.readable else None
    return AuditedEvent(
        record.originator_version, record.event.topic, record.at, record.actor_id, stored.hash.hex(), data
    )


_handlers = [
    replay_thread,
    list_events,
    download_stored_file,
    replay_messages,
    list_branches,
    replay_branch,
    list_compactions,
    get_compaction,
]
routes = [Router("/threads/{thread_id:uuid}", route_handlers=_handlers)]
