"""Tries the saved settings of an outside service. A failure is a problem that says why."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID

from litestar import post
from msgspec import Struct

from app.api.configuration import with_secrets
from app.api.http.call import ADMIN, Call, needs
from app.api.http.router import Router
from app.evidence import syslog
from app.identity import feishu, oidc
from app.identity.code_flow import Attempt, open_flow
from app.models.failures import ModelFailure
from domain.configuration import C
from domain.errors import Invalid, Refusal
from domain.evidence.syslog import SyslogReceiver
from domain.identity.permissions import Permission
from domain.identity.providers import FeishuProvider, OidcProvider
from domain.knowledge.bases import EmbeddingModel
from domain.oa.settings import DOCUMENT_SYSTEM_ID, DocumentSystem


class EmbeddingTrial(Struct):
    dimensions: int


@post("/oidc-providers/{item_id:uuid}/test", opt=needs(Permission.SECURITY_WRITE), status_code=204)
async def test_oidc_provider(request: Call, item_id: UUID) -> None:
    """Read the provider's discovery document, as a sign-in does. Only a sign-in can prove the client's secret."""
    keys, attempt = request.node.log.keys, Attempt.begin(item_id, "", "/")
    async with _trying(request, OidcProvider, item_id) as provider, open_flow(keys, provider, attempt) as flow:
        await oidc.address(provider, flow)


@post("/feishu-providers/{item_id:uuid}/test", opt=needs(Permission.SECURITY_WRITE), status_code=204)
async def test_feishu_provider(request: Call, item_id: UUID) -> None:
    """Present the app's id and secret with a made-up code. It passes if Feishu objects only to the code."""
    keys, attempt = request.node.log.keys, Attempt.begin(item_id, "", "/")
    async with _trying(request, FeishuProvider, item_id) as provider, open_flow(keys, provider, attempt) as flow:
        await feishu.check(provider, flow)


@post("/embedding-models/{item_id:uuid}/test", opt=needs(Permission.MODEL_WRITE), status_code=200)
async def test_embedding_model(request: Call, item_id: UUID) -> EmbeddingTrial:
    """Embed one word."""
    async with _trying(request, EmbeddingModel, item_id) as model:
        return EmbeddingTrial(await request.node.knowledge.embedder.dimensions(model))


@post("/syslog-receivers/{item_id:uuid}/test", opt=ADMIN, status_code=204)
async def test_syslog_receiver(request: Call, item_id: UUID) -> None:
    """Send one message with the id `test`. Syslog has no reply, so look for it at the receiver."""
    async with _trying(request, SyslogReceiver, item_id) as receiver:
        await syslog.send_test(receiver)


@post("/document-system/test", opt=needs(Permission.TOOL_WRITE), status_code=204)
async def test_document_system(request: Call) -> None:
    """Ask for the root with no account. It passes if the server lists it, or asks for an account."""
    async with _trying(request, DocumentSystem, DOCUMENT_SYSTEM_ID):
        await request.node.oa.check_address()


@asynccontextmanager
async def _trying(call: Call, kind: type[C], item_id: UUID) -> AsyncIterator[C]:
    item = await with_secrets(call, kind, item_id)
    await call.node.audit.record(call.user.id, f"{kind.kind}.tested", item_id)
    try:
        yield item.value
    except (Refusal, ModelFailure) as failure:  # its own status could say that the caller is not signed in
        raise Invalid(failure.code, failure.message) from None


router = Router(
    "/admin",
    route_handlers=[
        test_oidc_provider,
        test_feishu_provider,
        test_embedding_model,
        test_syslog_receiver,
        test_document_system,
    ],
    tags=["Administration"],
)
