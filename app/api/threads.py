"""A person's threads and their messages."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID, uuid4

from litestar import Router, delete, get, patch, post
from msgspec import UNSET, Meta, Struct, UnsetType

from app.api.call import USER, Call
from app.api.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.transcript import Transcript, read_transcript
from app.log.change import Change
from app.runtime.loop import apply
from domain.access import owned
from domain.errors import NotFound
from domain.models import Model
from domain.thread.events import ThreadCreated, ThreadRenamed
from domain.thread.state import Thread
from domain.thread.upkeep import DeleteThread, UpdateThread
from projections import threads
from projections.tables import Page

Title = Annotated[str, Meta(max_length=500)]


class NewThread(Struct, forbid_unknown_fields=True):
    model_id: UUID | None = None
    title: Title | None = None


class ThreadChanges(Struct, forbid_unknown_fields=True):
    model_id: UUID | UnsetType | None = UNSET
    title: Title | UnsetType = UNSET


class ThreadDetails(Struct):
    id: UUID
    title: str
    model_id: UUID | None
    active_run_id: UUID | None


class ListedThread(Struct):
    id: UUID
    title: str
    updated_at: datetime
    snippet: str | None = None


class ModelChoice(Struct):
    id: UUID
    name: str


@post("/threads")
async def create_thread(request: Call, data: NewThread | None = None) -> ThreadDetails:
    new = data or NewThread()
    await _check_model(request, new.model_id)

    def decide(change: Change[Thread]) -> ThreadDetails:
        change.add(ThreadCreated(request.user.id, new.model_id, new.title or ""))
        return _details(owned(change.state, request.user.id))

    return await request.node.threads.handle(uuid4()).change(decide, request.user.id)


@get("/threads")
async def list_threads(
    request: Call, q: str = "", limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[ListedThread]:
    """The caller's threads, the most recently used first. With `q`, those whose title or messages match it."""
    node, snippets = request.node, {}
    if q.strip():
        hits = await node.search.threads_of(request.user.id, q, window(limit, cursor))
        page, snippets = hits.map(lambda hit: hit.row), {hit.thread_id: hit.snippet for hit in hits.items}
    else:
        page = await threads.of_owner(await node.views.settled(), request.user.id, window(limit, cursor))
    titles = await node.log.pick((row["id"], row["title_version"]) for row in page.items)

    def title(thread_id: UUID, version: int) -> str:
        event = titles[thread_id, version].record.event
        assert isinstance(event, ThreadCreated | ThreadRenamed)
        return event.title

    return page.map(
        lambda row: shaped(
            ListedThread, row, title=title(row["id"], row["title_version"]), snippet=snippets.get(row["id"])
        )
    )


@get("/threads/{thread_id:uuid}")
async def get_thread(request: Call, thread_id: UUID) -> ThreadDetails:
    _, thread = await request.own_thread(thread_id)
    return _details(thread)


@patch("/threads/{thread_id:uuid}")
async def update_thread(request: Call, thread_id: UUID, data: ThreadChanges) -> ThreadDetails:
    """Rename a thread, or choose the model for its next turns."""
    await _check_model(request, data.model_id or None)

    def decide(change: Change[Thread]) -> ThreadDetails:
        owned(change.state, request.user.id)
        apply(UpdateThread(data.title, data.model_id), change)
        return _details(owned(change.state, request.user.id))

    return await request.node.threads.handle(thread_id).change(decide, request.user.id)


@delete("/threads/{thread_id:uuid}")
async def delete_thread(request: Call, thread_id: UUID) -> None:
    """Stop its run and remove it from the caller's view. It stays on record for auditors."""

    def decide(change: Change[Thread]) -> None:
        owned(change.state, request.user.id)
        apply(DeleteThread(change.stream.draft), change)

    await request.node.threads.handle(thread_id).change(decide, request.user.id)


@get("/threads/{thread_id:uuid}/messages")
async def list_messages(
    request: Call,
    thread_id: UUID,
    order: Literal["oldest_first", "newest_first"] = "oldest_first",
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Transcript:
    """The transcript, with the reply in progress. Follow the stream from `frame_id` for all that comes after."""
    stream, _ = await request.own_thread(thread_id)
    return await read_transcript(request.node, stream, window(limit, cursor), newest_first=order == "newest_first")


@get("/models")
async def list_model_choices(request: Call) -> Page[ModelChoice]:
    """The models that a thread can use."""
    await request.node.catalogue.refresh()
    models = request.node.catalogue.all(Model).values()
    return Page([ModelChoice(model.id, model.value.name) for model in models if model.value.enabled])


def _details(thread: Thread) -> ThreadDetails:
    return ThreadDetails(thread.id, thread.title, thread.model_id, thread.run.id if thread.run else None)


async def _check_model(call: Call, model_id: UUID | None) -> None:
    catalogue = call.node.catalogue

    def usable() -> bool:
        return model_id is None or (model_id in catalogue.all(Model) and catalogue.all(Model)[model_id].value.enabled)

    if not usable():
        await catalogue.refresh()
        if not usable():
            raise NotFound("model")


router = Router(
    "/",
    route_handlers=[
        create_thread,
        list_threads,
        get_thread,
        update_thread,
        delete_thread,
        list_messages,
        list_model_choices,
    ],
    opt=USER,
    tags=["Threads"],
)
