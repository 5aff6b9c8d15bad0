"""A person's threads."""

from datetime import datetime
from typing import Annotated
from uuid import UUID, uuid4

from litestar import delete, get, patch, post
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from app.api.http.call import USER, Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.http.router import Router
from app.log.change import Change
from app.log.stream import Stream
from app.node import Node
from app.runtime.steps import apply
from domain.errors import NotFound
from domain.identity.users import User
from domain.thread.access import owned
from domain.thread.events import Step, ThreadCreated, ThreadRenamed, Tier
from domain.thread.state import Command, Thread
from domain.thread.upkeep import DeleteThread, UpdateThread
from projections import threads
from projections.tables import Page

Title = Annotated[str, Meta(max_length=500)]


class NewThread(Struct, forbid_unknown_fields=True):
    model_id: UUID | None = None
    tier: Tier | None = None
    title: Title | None = None
    agent_id: UUID | UnsetType | None = UNSET
    """If it is left out, the caller's default agent. Null means none."""


class ThreadChanges(Struct, forbid_unknown_fields=True):
    model_id: UUID | UnsetType | None = UNSET
    agent_id: UUID | UnsetType | None = UNSET
    tier: Tier | UnsetType | None = UNSET
    title: Title | UnsetType = UNSET
    pinned: bool | UnsetType = UNSET
    favourite: bool | UnsetType = UNSET
    archived: bool | UnsetType = UNSET


class ThreadDetails(Struct):
    id: UUID
    title: str
    model_id: UUID | None
    agent_id: UUID | None
    tier: Tier | None
    active_run_id: UUID | None
    pinned: bool
    favourite: bool
    archived: bool
    plan: tuple[Step, ...]


class ListedThread(Struct):
    id: UUID
    title: str
    updated_at: datetime
    pinned: bool
    favourite: bool
    archived: bool
    snippet: str | None = None


class ModelChoice(Struct):
    id: UUID
    name: str
    tier: str
    images: bool


@post("/threads")
async def create_thread(request: Call, data: NewThread | None = None) -> ThreadDetails:
    new = data or NewThread()
    await _check_model(request, new.model_id)
    await _check_agent(request, new.agent_id or None)
    agent_id = request.node.agents.default_id(request.user) if new.agent_id is UNSET else new.agent_id

    def decide(change: Change[Thread]) -> ThreadDetails:
        change.add(ThreadCreated(request.user.id, new.model_id, new.title or "", agent_id, tier=new.tier))
        return details(owned(change.state, request.user.id))

    return await request.node.threads.handle(uuid4()).change(decide, request.user.id)


@get("/threads")
async def list_threads(
    request: Call,
    q: str = "",
    pinned: bool | None = None,
    favourite: bool | None = None,
    archived: bool = False,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Page[ListedThread]:
    """The caller's threads, the most recently used first. `q` searches all titles and messages, however filed."""
    node, snippets = request.node, {}
    if q.strip():
        hits = await node.search.threads_of(request.user.id, q, window(limit, cursor))
        snippets = {hit.thread_id: hit.snippet for hit in hits.items}
        page = Page(await threads.with_ids(node.log.pool, [*snippets]), hits.next)
    else:
        page = await threads.of_owner(
            await node.views.settled(),
            request.user.id,
            window(limit, cursor),
            pinned=pinned,
            favourite=favourite,
            archived=archived,
        )
    titled = await node.log.events((row["id"], row["title_version"]) for row in page.items)
    listed = []
    for row, event in zip(page.items, titled, strict=True):
        assert isinstance(event, ThreadCreated | ThreadRenamed)
        listed.append(shaped(ListedThread, row, title=event.title, snippet=snippets.get(row["id"])))
    return Page(listed, page.next)


@get("/threads/{thread_id:uuid}")
async def get_thread(request: Call, thread_id: UUID) -> ThreadDetails:
    _, thread = await request.own_thread(thread_id)
    return details(thread)


@patch("/threads/{thread_id:uuid}")
async def update_thread(request: Call, thread_id: UUID, data: ThreadChanges) -> ThreadDetails:
    """Rename or file a thread, or choose the model for its next turns or the agent for its next runs."""
    await _check_agent(request, data.agent_id or None)
    await _check_model(request, data.model_id or None)
    return details(await command(request, request.node.threads.handle(thread_id), UpdateThread(**structs.asdict(data))))


class DeletedThread(Struct):
    erase_at: datetime | None
    """Until then auditors can read it. A legal hold, which its owner is not told of, keeps it longer."""


async def deleted_thread(node: Node, thread_id: UUID) -> DeletedThread:
    custodian = node.erasure.custodian
    return DeletedThread((await custodian.retention()).erase_at(await custodian.holding(thread_id)))


@delete("/threads/{thread_id:uuid}", status_code=200)
async def delete_thread(request: Call, thread_id: UUID) -> DeletedThread:
    """Stop its run and remove it from the caller's view. It stays on record for auditors until `erase_at`."""

    def decide(change: Change[Thread]) -> None:
        owned(change.state, request.user.id)
        apply(DeleteThread(change.stream.draft), change)

    await request.node.threads.handle(thread_id).change(decide, request.user.id)
    return await deleted_thread(request.node, thread_id)


@get("/models")
async def list_model_choices(request: Call) -> Page[ModelChoice]:
    """The models that the caller may use."""
    await request.node.catalogue.refresh()
    models = request.node.routing.usable(request.user).values()
    return Page([ModelChoice(model.id, model.value.name, model.value.tier, model.value.images) for model in models])


async def command(call: Call, stream: Stream[Thread], what: Command) -> Thread:
    """Has the caller's own thread decide, and returns it as it is afterwards."""

    def decide(change: Change[Thread]) -> Thread:
        owned(change.state, call.user.id)
        apply(what, change)
        return owned(change.state, call.user.id)

    return await stream.change(decide, call.user.id)


def details(thread: Thread) -> ThreadDetails:
    run_id, filing = thread.run.id if thread.run else None, structs.asdict(thread.filing)
    about = thread.id, thread.title.title, thread.model_id, thread.agent_id, thread.tier
    return ThreadDetails(*about, run_id, **filing, plan=thread.context.plan)


async def _check_agent(call: Call, agent_id: UUID | None) -> None:
    if agent_id and not call.node.agents.usable(call.user, agent_id):
        await call.node.catalogue.refresh()
        user = await call.node.catalogue.get(User, call.user.id, fresh=True)
        if not (user and call.node.agents.usable(user, agent_id)):
            raise NotFound("agent")


async def _check_model(call: Call, model_id: UUID | None) -> None:
    if model_id and model_id not in call.node.routing.usable(call.user):
        await call.node.catalogue.refresh()
        if model_id not in call.node.routing.usable(call.user):
            raise NotFound("model")


router = Router(
    "/",
    route_handlers=[
        create_thread,
        list_threads,
        get_thread,
        update_thread,
        delete_thread,
        list_model_choices,
    ],
    opt=USER,
    tags=["Threads"],
)
