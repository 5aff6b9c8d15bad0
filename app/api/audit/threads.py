"""Finding threads, whoever owns them and whether or not they were deleted."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from litestar import get
from litestar.params import Parameter
from msgspec import Struct

from app.api.http.call import Call
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, shaped, window
from app.api.records import details_of, wanted_by
from app.node import Node
from domain.thread.events import ThreadCreated, ThreadRenamed
from domain.thread.searchable import TextKind
from projections import records, threads
from projections.tables import Page, Window


class Match(Struct):
    version: int
    kind: TextKind
    snippet: str


class FoundThread(Struct):
    id: UUID
    owner_id: UUID
    agent_id: UUID | None
    source_id: UUID | None
    """The thread that it was forked from."""
    title: str
    created_at: datetime
    used_at: datetime
    deleted: bool
    effect_at: datetime | None
    erased_at: datetime | None
    match: Match | None


@get("/threads")
async def find_threads(
    request: Call,
    q: Annotated[str, Parameter(max_length=1000)] = "",
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Page[FoundThread]:
    """Newest first. Filters: `user_id`, `agent_id`, `model_id`, `tool`, `outcome`, `since`, `until`, `deleted` and
    `erased`.

    `q` searches all text, also tool arguments and results. The newest match comes first, and a thread with older
    matches may come again on a later page.
    """
    node, wanted, q = request.node, wanted_by(request, records.THREADS, besides=["q"]), q.strip()
    details = details_of(wanted | ({"q": q} if q else {}))
    await node.audit.record(request.user.id, "audit.threads_searched", wanted.get("user_id"), **details)
    pool = await node.views.settled()
    if q:
        page = await _matching(node, q, wanted, window(limit, cursor))
    else:
        page = (await records.THREADS.page(pool, wanted, window(limit, cursor))).map(lambda row: (row, None))
    listed = await threads.with_ids(pool, [row["id"] for row, _ in page.items])
    named = await node.log.pick((row["id"], row["title_version"]) for row in listed)
    events = {id: stored.record.event for (id, _), stored in named.items()}
    titles = {id: event.title for id, event in events.items() if isinstance(event, ThreadCreated | ThreadRenamed)}
    return page.map(lambda found: shaped(FoundThread, found[0], title=titles[found[0]["id"]], match=found[1]))


async def _matching(node: Node, text: str, wanted: Mapping[str, Any], asked: Window) -> Page[tuple[Any, Match | None]]:
    while True:
        hits, matches = await node.search.events(text, asked, wanted.get("user_id")), dict[UUID, Match]()
        for hit in hits.items:
            matches.setdefault(hit.thread_id, Match(hit.version, hit.kind, hit.snippet))
        fitting = await records.THREADS.page(await node.views.settled(), wanted, Window(asked.limit), among=[*matches])
        rows = {row["id"]: row for row in fitting.items}
        if rows or hits.next is None:
            return Page([(rows[id], match) for id, match in matches.items() if id in rows], hits.next)
        asked = window(asked.limit, hits.next)


routes = [find_threads]
