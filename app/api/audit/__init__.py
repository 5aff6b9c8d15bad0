"""What auditors read and do. Each read is in the log before it is answered."""

from litestar import Router

from app.api.audit import calls, holds, replay, threads, views
from app.api.call import AUDITOR

router = Router(
    "/audit",
    route_handlers=[*threads.routes, *replay.routes, *calls.routes, *views.routes, *holds.routes],
    opt=AUDITOR,
    tags=["Audit"],
)
