"""Knowledge bases: the organisation's and people's own, and searching them."""

from typing import Annotated
from uuid import UUID, uuid4

from litestar import delete, get, patch, post
from msgspec import UNSET, Meta, Struct, UnsetType, to_builtins

from app.api.configuration import Resource
from app.api.http.call import SIGNED_IN, USER, Call, needs
from app.api.http.paging import DEFAULT_LIMIT, Cursor, Limit, sliced, window
from app.api.http.router import Router
from app.knowledge.bases import Base
from app.knowledge.search import MAX_RESULTS, Found
from domain.configuration import Name
from domain.errors import Conflict, NotFound
from domain.identity.permissions import Permission
from domain.knowledge.bases import MAX_PERSONAL_BASES, Description, EmbeddingModel, KnowledgeBase, PersonalBase
from domain.knowledge.passages import Mark, Place
from projections.tables import Page

_CREATOR = needs(Permission.KNOWLEDGE_BASE_CREATE)


class NewBase(Struct, forbid_unknown_fields=True):
    name: Name
    description: Description = ""


class BaseChanges(Struct, forbid_unknown_fields=True):
    name: Name | UnsetType = UNSET
    description: Description | UnsetType = UNSET


class ShownBase(Struct):
    id: UUID
    name: str
    description: str
    personal: bool


class KnowledgeQuestion(Struct, forbid_unknown_fields=True):
    query: str
    base_id: UUID | None = None
    limit: Annotated[int, Meta(ge=1, le=MAX_RESULTS)] = 10


class Citation(Struct):
    mark: str
    base_id: UUID
    document_id: UUID
    document_name: str
    number: int
    passages: int
    """How many the document has."""
    place: Place | None
    section: str
    text: str


class Citations(Struct):
    items: list[Citation]
    fused: bool
    """Whether embeddings took part."""


class _OrganisationBases(Resource[KnowledgeBase]):
    async def remove(self, call: Call, item_id: UUID, version: int | None) -> None:
        await super().remove(call, item_id, version)
        await _empty_removed(call)


@get("/knowledge-bases", opt=USER)
async def list_readable_knowledge_bases(
    request: Call, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[ShownBase]:
    """Those that the caller may search, their own first."""
    await request.node.catalogue.refresh()
    bases = request.node.knowledge.bases.readable(request.user)
    return sliced(list(bases.values()), window(limit, cursor)).map(_shown)


@post("/knowledge-bases", opt=_CREATOR)
async def create_own_knowledge_base(request: Call, data: NewBase) -> ShownBase:
    node, user_id = request.node, request.user.id
    await node.catalogue.refresh()
    if len(node.knowledge.bases.owned_by(user_id)) >= MAX_PERSONAL_BASES:
        raise Conflict("knowledge_base.too_many", f"A person can have {MAX_PERSONAL_BASES} knowledge bases.")
    return _shown(await node.catalogue.create(uuid4(), PersonalBase(data.name, user_id, data.description), user_id))


@patch("/knowledge-bases/{base_id:uuid}", opt=_CREATOR)
async def update_own_knowledge_base(request: Call, base_id: UUID, data: BaseChanges) -> ShownBase:
    await _require_own(request, base_id)
    return _shown(await request.node.catalogue.update(PersonalBase, base_id, to_builtins(data), request.user.id))


@delete("/knowledge-bases/{base_id:uuid}", opt=SIGNED_IN)
async def delete_own_knowledge_base(request: Call, base_id: UUID) -> None:
    """Replies once its documents are erased."""
    await _require_own(request, base_id)
    await request.node.catalogue.remove(PersonalBase, base_id, request.user.id)
    await _empty_removed(request)


@post("/knowledge/search", opt=USER, status_code=200)
async def search_knowledge(request: Call, data: KnowledgeQuestion) -> Citations:
    """The best passages first."""
    findings = await request.node.knowledge.search.find(request.user.id, data.query, data.limit, only=data.base_id)
    return Citations([_citation(found) for found in findings.items], findings.fused)


@get("/knowledge/citations/{mark:str}", opt=USER)
async def open_citation(request: Call, mark: str) -> Citation:
    """The passage that `[kb:MARK]` cites, if the caller may read it now."""
    return _citation(await request.node.knowledge.search.cited(request.user.id, Mark.parse(mark)))


async def _require_own(call: Call, base_id: UUID) -> None:
    base = await call.node.catalogue.get(PersonalBase, base_id, fresh=True)
    if not base or base.value.owner_id != call.user.id:
        raise NotFound("knowledge_base")


async def _empty_removed(call: Call) -> None:
    await call.node.knowledge.documents.delete_strays(call.user.id)
    await call.node.knowledge.index.follow()


def _shown(base: Base) -> ShownBase:
    return ShownBase(base.id, base.value.name, base.value.description, isinstance(base.value, PersonalBase))


def _citation(found: Found) -> Citation:
    (document_id, number), document, passage = found
    where = (document.base_id, document_id, document.name, number, document.passages)
    return Citation(found.mark, *where, passage.place, passage.section, passage.text)


router = Router(
    "/",
    tags=["Knowledge"],
    route_handlers=[
        list_readable_knowledge_bases,
        create_own_knowledge_base,
        update_own_knowledge_base,
        delete_own_knowledge_base,
        search_knowledge,
        open_citation,
        _OrganisationBases(KnowledgeBase).router("/admin/knowledge-bases"),
        Resource(EmbeddingModel).router("/admin/embedding-models"),
    ],
)
