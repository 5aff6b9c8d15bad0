"""What proxies, orchestrators and Prometheus ask a node."""

import hmac

from litestar import Response, get

from app.api.http.call import PUBLIC, Call, require_database
from app.api.http.router import Router
from app.operations import metrics
from domain.errors import NotFound, Unauthenticated, Unavailable


@get("/livez")
async def check_liveness() -> dict[str, str]:
    """200 while the process answers, whatever has become of the database."""
    return {"status": "ok"}


@get("/healthz")
async def check_health(request: Call) -> dict[str, str]:
    """200 while the node should be sent requests."""
    require_database(request.node)
    if request.node.runner.draining:
        raise Unavailable("node.draining", "This node is stopping.")
    return {"status": "ok"}


@get("/metrics", include_in_schema=False)
async def read_metrics(request: Call) -> Response[bytes]:
    """Its token is not an account's, so that it also works while the database is away."""
    node = request.node
    if not (token := node.environment.metrics_token):
        raise NotFound("route")
    if not hmac.compare_digest((request.header(b"authorization") or "").encode("latin-1"), f"Bearer {token}".encode()):
        raise Unauthenticated("auth.required", "Send LOBSTER_METRICS_TOKEN as a bearer token.")
    text = await metrics.exposition(node.storage.pool, log_mismatch=bool(node.checkpoints.fault))
    return Response(text, media_type="text/plain; version=0.0.4")


router = Router("/", route_handlers=[check_liveness, check_health, read_metrics], opt=PUBLIC, tags=["Health"])
