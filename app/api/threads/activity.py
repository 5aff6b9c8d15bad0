"""What is new for the caller. Pages ask this often, so that an idle thread needs no open connection."""

from uuid import UUID

from litestar import get
from msgspec import Struct

from app.api.http.call import USER, Call
from app.api.http.paging import shaped
from app.api.http.router import Router
from domain.thread.events import ExitReason
from domain.thread.pending import approver_key
from projections import activity, pending_requests, submissions
from projections.tables import Window

_THREADS = 30
_WAITING = Window(100)


class ThreadActivity(Struct):
    thread_id: UUID
    title_version: int
    run_id: UUID | None
    exit_reason: ExitReason | None


class Activity(Struct):
    threads: list[ThreadActivity]
    waiting: list[UUID]


@get("/activity")
async def get_activity(request: Call) -> Activity:
    """The last run of the caller's 30 latest threads, and the ids of what waits for the caller. It holds no text."""
    pool, user = await request.node.views.settled(), request.user
    runs = await activity.latest_runs(pool, user.id, _THREADS)
    waiting = [
        await pending_requests.open_for(pool, user.id, None, _WAITING),
        await pending_requests.open_to_approve(pool, user.id, list(map(approver_key, user.value.roles)), _WAITING),
        await submissions.listed(pool, user.id, "approver", True, _WAITING),
    ]
    return Activity([shaped(ThreadActivity, row) for row in runs], [row["id"] for one in waiting for row in one.items])


router = Router("/", route_handlers=[get_activity], opt=USER, tags=["Threads"])
