"""What auditors take away to check the record elsewhere. Each read is in the log before it is answered."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from litestar import get
from litestar.response import Stream
from msgspec import Struct

from app.api.configuration import Resource
from app.api.http.call import ADMIN, AUDITOR, Call
from app.api.http.router import Router
from app.evidence import statements
from app.evidence.export import Bundles
from app.evidence.signing import EvidenceError
from domain.errors import Conflict, NotFound
from domain.evidence.statements import Checkpoint, Loss, Verification
from domain.evidence.syslog import SyslogReceiver


class EvidenceState(Struct):
    public_key: str
    checkpoint: Checkpoint | None
    verification: Verification | None
    restores: list[Loss]


@get("/evidence")
async def get_evidence_state(request: Call) -> EvidenceState:
    """The public key, the latest checkpoint, the outcome of the latest `lobster verify`, and every restore."""
    node = request.node
    await node.audit.record(request.user.id, "audit.evidence_read", None)
    pool, key = node.log.pool, node.checkpoints.signer.public_key
    with _refusing_damage():
        return EvidenceState(
            key.hex,
            await statements.latest(pool, key, Checkpoint),
            await statements.latest(pool, key, Verification),
            await statements.losses(pool, key),
        )


@get("/evidence/public-key", media_type="text/plain")
async def get_public_key(request: Call) -> str:
    """The Ed25519 key in hex, as `lobster verify --public-key` takes it."""
    await request.node.audit.record(request.user.id, "audit.public_key_read", None)
    return request.node.checkpoints.signer.public_key.hex + "\n"


@get("/evidence/checkpoint", media_type="text/plain")
async def get_checkpoint(request: Call) -> str:
    """A signed checkpoint of the log as it is now. Keep it for `lobster verify --checkpoint`."""
    await request.node.audit.record(request.user.id, "audit.checkpoint_read", None)
    checkpoints = request.node.checkpoints
    with _refusing_damage():
        return checkpoints.signer.line(await checkpoints.advance()) + "\n"


@get("/threads/{thread_id:uuid}/bundle", media_type="application/zip")
async def download_bundle(request: Call, thread_id: UUID) -> Stream:
    """The thread's events, files and model requests, with their proof and a report."""
    node = request.node
    if (await node.threads.fresh(thread_id)).state is None:
        raise NotFound("thread")
    await node.audit.record(request.user.id, "audit.bundle_exported", thread_id)
    bundles = Bundles(node.log, node.checkpoints, node.blobs, node.requests, node.workspace.large_files)
    with _refusing_damage():
        content = await bundles.export(thread_id)
    return Stream(content, headers={"content-disposition": f'attachment; filename="evidence-{thread_id}.zip"'})


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except EvidenceError as error:
        raise Conflict("log.damaged", f"{error} Run `lobster verify`.") from None


_reads = [get_evidence_state, get_public_key, get_checkpoint, download_bundle]
_receivers = Resource(SyslogReceiver).router("/syslog-receivers")
router = Router(
    "/",
    route_handlers=[
        Router("/audit", route_handlers=_reads, opt=AUDITOR, tags=["Audit"]),
        Router("/admin", route_handlers=[_receivers], opt=ADMIN, tags=["Administration"]),
    ],
)
