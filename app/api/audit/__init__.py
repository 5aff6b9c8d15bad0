"""What auditors read and do. Each read is in the log before it is answered."""

from app.api.audit import calls, evidence, holds, oversight, replay, threads, views
from app.api.http.call import AUDITOR
from app.api.http.router import Router

_core = Router(
    "/audit",
    route_handlers=[*threads.routes, *replay.routes, *calls.routes, *views.routes, *holds.routes],
    opt=AUDITOR,
    tags=["Audit"],
)
routers = [_core, evidence.router, oversight.router]
