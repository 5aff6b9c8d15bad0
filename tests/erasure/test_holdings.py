"""Nothing that a person owns escapes their erasure, and no erasure escapes a hold."""

from pathlib import Path
from uuid import uuid4

import pytest
from msgspec import structs

import app
from app.api.account.own_data import _members
from app.configuration.editor import Edit
from domain.configuration import Configuration, Item
from domain.erasure.holdings import OWNED, Opened
from domain.erasure.holds import HoldPlaced
from domain.errors import Conflict, NotFound
from domain.knowledge.bases import KnowledgeBase, PersonalBase
from domain.knowledge.documents import IndexingRetried
from domain.models.quotas import Quota
from domain.oa.settings import OaAccount
from domain.oa.submissions import Status, SubmissionDecided, Target
from domain.thread.events import RequestOpened, RunStarted
from domain.tools.mcp_servers import McpServer
from domain.topics import EVENT_TYPES
from projections import holdings
from tests.support.nodes import new_user
from tests.support.postgres import query

ADMIN = uuid4()
NOT_THEIR_OWN = {
    HoldPlaced: "an auditor's",
    Quota: "an administrator's",
    RequestOpened: "within a thread",
    RunStarted: "within a thread",
}


def kinds_below(kind):
    return [found for child in kind.__subclasses__() for found in (child, *kinds_below(child))]


def test_every_kind_that_names_an_owner_is_erased_with_them():
    kinds = [*EVENT_TYPES, *kinds_below(Configuration)]
    naming = {kind for kind in kinds if {"owner_id", "user_id"} & {field.name for field in structs.fields(kind)}}
    listed = {owned.event if isinstance(owned, Opened) else owned.kind for owned in OWNED}
    assert naming - listed == set(NOT_THEIR_OWN)


def test_keys_are_destroyed_only_where_holds_are_checked():
    root = Path(app.__file__).parent
    erasing = {file.relative_to(root).as_posix() for file in root.rglob("*.py") if "StreamErased()" in file.read_text()}
    # The custodian runs the step of a memory, and a restore only repeats erasures that were cleared before.
    assert erasing == {"erasure/custody.py", "memory/memories.py", "evidence/restore.py"}


async def new_document(node, owner_id):
    base = await node.catalogue.create(uuid4(), PersonalBase("笔记", owner_id), owner_id)
    return await node.knowledge.documents.add(base, "a.txt", b"text", owner_id)


async def new_submission(node, owner_id):
    file = await node.submissions.filing(owner_id, uuid4(), uuid4(), b"text", Target(), "请审")
    await node.threads.handle(uuid4()).change(file)


async def furnish(node):
    user = await new_user(node)
    await new_document(node, user.id)
    await new_submission(node, user.id)
    login = {"owner_id": str(user.id), "login": "secret"}
    await node.catalogue.save([Edit(OaAccount, uuid4(), login, may_create=True)], user.id)
    await node.mcp.credentials.set(user.id, Item(uuid4(), 1, McpServer("m", url="http://127.0.0.1/mcp")), "secret")
    return user


def has_key(database, stream_id):
    return bool(query(database, "select 1 from stream_keys where originator_id = %s", stream_id))


def has_blobs(environment, stream_id):
    return any(environment.blob_dir.glob(f"*/{stream_id.hex}/*"))


async def test_documents_submissions_and_logins_go_with_their_owner_alone(node, environment, database):
    user, other = await furnish(node), await furnish(node)
    others = await node.erasure.inventory.of(other.id)
    erasure_id = await node.erasure.erase("person", user.id, ADMIN, "asked")
    erased = {row["kind"]: row["id"] for row in await holdings.erased_by(await node.views.settled(), erasure_id)}
    assert set(erased) == {
        "document",
        "personal_knowledge_base",
        "submission",
        "oa_account",
        "mcp_credential",
        "account",
    }
    assert not [id for id in erased.values() if has_key(database, id) or has_blobs(environment, id)]
    assert {id for (id,) in query(database, "select originator_id from secrets")} == {
        one.id for one in others if one.kind in ("oa_account", "mcp_credential")
    }
    assert node.knowledge.bases.owned_by(user.id) == []
    assert await node.erasure.inventory.of(other.id) == others and len(others) == len(erased)


async def test_a_persons_export_has_their_documents_and_submissions_and_no_secret(node):
    members = {name.rpartition("/")[2]: content async for name, content in _members(node, await furnish(node))}
    assert members["a.txt"] == members["file"] == b"text" and "请审" in members["submission.json"].decode()
    assert b"secret" not in b"".join(members.values())


async def test_an_approved_submission_is_an_outside_effect(node):
    user = await new_user(node)
    await new_submission(node, user.id)
    stream = await node.submissions.streams.fresh((await node.erasure.inventory.of(user.id))[0].id)
    await stream.change(lambda change: change.add(SubmissionDecided(Status.APPROVED)))
    with pytest.raises(Conflict, match="outside effects"):
        await node.erasure.erase("person", user.id, ADMIN, "asked")


@pytest.mark.parametrize("deleted", ["document", "base"])
async def test_a_held_persons_deleted_document_is_hidden_and_goes_at_the_release(node, environment, database, deleted):
    user, documents, custodian = await new_user(node), node.knowledge.documents, node.erasure.custodian
    document_id = await new_document(node, user.id)
    stream, document = await documents.open(document_id)
    hold_id = await custodian.place_hold("person", user.id, user.id, "a case", uuid4())
    if deleted == "base":
        await node.catalogue.remove(PersonalBase, document.base_id, user.id)
        await documents.delete_strays()
    else:
        await documents.delete(document_id, user.id)
    with pytest.raises(NotFound):
        await documents.record(stream, IndexingRetried())
    await node.sweep.work()
    assert has_key(database, document_id) and has_blobs(environment, document_id)

    await custodian.release_hold(hold_id, user.id, uuid4())
    await node.sweep.work()
    assert not has_key(database, document_id) and not has_blobs(environment, document_id)


async def test_a_document_that_is_not_held_goes_at_once(node, environment, database):
    shared = await node.catalogue.create(uuid4(), KnowledgeBase("制度"), ADMIN)
    for id in await new_document(node, uuid4()), await node.knowledge.documents.add(shared, "a.txt", b"text", ADMIN):
        await node.knowledge.documents.delete(id, ADMIN)
        assert not has_key(database, id) and not has_blobs(environment, id)
