import asyncio
import shutil
from contextlib import closing
from uuid import uuid4

import pytest

from app.knowledge.index import Index
from domain.errors import NotFound
from domain.knowledge.bases import EmbeddingModel, KnowledgeBase, Readers
from domain.knowledge.documents import KEYWORDS
from projections import knowledge_documents
from tests.knowledge.embeddings import EmbeddingServer
from tests.support.nodes import new_user

RULES = "# 住宿\n每晚不超过六百元。\n# 火灾\n到南广场集合。\n# Accounts\nA password has fourteen characters."
LONG = "".join(f"# Rule {n}\nThe code is z{n}q.\n" for n in range(300))


@pytest.fixture
def embeddings():
    with closing(EmbeddingServer()) as server:
        yield server


@pytest.fixture
async def base(node):
    return await node.catalogue.create(uuid4(), KnowledgeBase("rules", readers=Readers(everyone=True)), None)


@pytest.fixture
async def reader(node):
    return (await new_user(node)).id


async def add(node, base, text, name="a.md"):
    document_id = await node.knowledge.documents.add(base, name, text.encode(), None)
    await node.knowledge.indexer.index_keywords()
    return document_id


async def embed(node, embeddings, **fields):
    model = await node.catalogue.create(uuid4(), EmbeddingModel("e", embeddings.url, "one", **fields), None)
    await node.knowledge.indexer.embed()
    return model.id


async def sections(node, reader, question):
    return [found.passage.section for found in (await node.knowledge.search.find(reader, question, 5)).items]


async def test_rare_words_of_a_question_count_most_and_absent_ones_do_no_harm(node, base, reader):
    await add(node, base, LONG + RULES)
    assert (await sections(node, reader, "What is the code z277q, please?"))[0] == "Rule 277"
    assert await sections(node, reader, "请问每晚的标准") == ["住宿"]
    assert await sections(node, reader, "zebra") == await sections(node, reader, "？") == []


async def test_embeddings_find_the_other_language_and_a_new_model_embeds_again(node, base, reader, embeddings):
    await add(node, base, RULES)
    assert await sections(node, reader, "hotel") == []
    model_id = await embed(node, embeddings, api_key="sk-1", batch_size=2, query_prefix="query: ")
    assert await sections(node, reader, "hotel") == ["住宿"]
    assert set(await sections(node, reader, "hotel fourteen")) == {"住宿", "Accounts"}
    assert (embeddings.texts[3], embeddings.keys) == ("query: hotel", {"Bearer sk-1"})
    await node.catalogue.update(EmbeddingModel, model_id, {"model": "two"}, None)
    assert await sections(node, reader, "hotel") == []
    await node.knowledge.indexer.embed()
    assert await sections(node, reader, "hotel") == ["住宿"]


async def test_a_model_that_is_down_leaves_keywords_working(node, base, reader, embeddings):
    await add(node, base, RULES)
    model_id = await embed(node, embeddings)
    embeddings.status = 503
    document_id = await add(node, base, "# Parking\nBy lottery.")
    await node.knowledge.indexer.embed()
    assert await sections(node, reader, "lottery hotel") == ["Parking"]
    assert (await node.knowledge.documents.open(document_id))[1].failure.code.startswith("model.")
    embeddings.status = 200
    await node.catalogue.update(EmbeddingModel, model_id, {"batch_size": 5}, None)
    await node.knowledge.indexer.embed()
    assert (await node.knowledge.documents.open(document_id))[1].failure is None


async def test_a_text_that_the_model_refuses_holds_up_no_other(node, base, reader, embeddings):
    embeddings.refuses = "poison"
    await add(node, base, "poison")
    await add(node, base, RULES)
    await embed(node, embeddings)
    assert await sections(node, reader, "hotel") == ["住宿"]


async def test_two_nodes_do_the_work_once(node, other_node, base, reader, embeddings):
    await node.knowledge.documents.add(base, "long.md", LONG.encode(), None)
    await node.catalogue.create(uuid4(), EmbeddingModel("e", embeddings.url, "one"), None)
    await other_node.catalogue.refresh()
    await asyncio.gather(node.knowledge.indexer.index_keywords(), other_node.knowledge.indexer.index_keywords())
    await asyncio.gather(node.knowledge.indexer.embed(), other_node.knowledge.indexer.embed())
    assert len(embeddings.texts) == 300
    assert await node.log.pool.fetchval("select count(*) from events where topic like 'document.part%'") == 6


async def test_another_node_goes_on_where_one_stopped(node, other_node, base, reader):
    document_id = await node.knowledge.documents.add(base, "long.md", LONG.encode(), None)
    indexing = asyncio.create_task(node.knowledge.indexer.index_keywords())
    while not (await node.knowledge.documents.open(document_id))[1].indexed:
        await asyncio.sleep(0.001)
    indexing.cancel()
    while await knowledge_documents.unindexed(await node.views.settled(), KEYWORDS):
        await other_node.knowledge.indexer.index_keywords()
    assert (await sections(other_node, reader, "z299q"))[0] == "Rule 299"


async def test_deleting_takes_a_document_from_every_node_and_the_disk(
    node, other_node, base, reader, embeddings, environment
):
    kept, doomed = await add(node, base, "# Parking\nBy lottery."), await add(node, base, RULES)
    await embed(node, embeddings)
    assert await sections(other_node, reader, "hotel 六百元") == ["住宿"]
    await node.knowledge.documents.delete(doomed, None)
    await other_node.knowledge.index.follow()
    assert not other_node.knowledge.index.opened
    assert await sections(other_node, reader, "hotel 六百元 lottery") == ["Parking"]
    assert [folder.name for folder in environment.blob_dir.glob("*/*")] == [kept.hex]
    assert not await node.log.pool.fetch("select from stream_keys where originator_id = $1", doomed)


async def test_the_documents_of_a_removed_base_are_erased(node, base):
    document_id = await add(node, base, RULES)
    await node.catalogue.remove(KnowledgeBase, base.id, None)
    await node.knowledge.documents.delete_strays()
    with pytest.raises(NotFound):
        await node.knowledge.documents.open(document_id)


async def test_nothing_is_stored_in_the_clear_and_a_rebuild_loses_nothing(
    node, other_node, base, reader, embeddings, environment
):
    await add(node, base, RULES, "fourteen.md")
    await embed(node, embeddings)
    stored = [row[0] for row in await node.log.pool.fetch("select state from events")]
    stored += [path.read_bytes() for path in environment.blob_dir.glob("*/*/*")]
    assert not any(clear in data for data in stored for clear in (b"fourteen", b"\xc4\x03\x7f\0\0"))
    await node.views.rebuild()
    assert await sections(other_node, reader, "hotel") == ["住宿"]


async def test_an_index_that_outgrows_its_memory_still_finds_everything(node):
    bases = [await node.catalogue.create(uuid4(), KnowledgeBase(str(n)), None) for n in range(4)]
    documents = {await add(node, base, RULES) for base in bases}
    index = Index(node.log, node.views, node.blobs, node.knowledge.embedder, megabytes=0.001)
    await index.follow()
    hits = await index.by_keywords([base.id for base in bases], node.knowledge.search.keywords.of("广场"), 9)
    assert {hit.document_id for hit in hits} == documents
    assert len(index.opened) < 4


async def test_a_warmed_index_is_searched_without_the_disk(node, base, embeddings, environment):
    document_id = await add(node, base, RULES)
    await embed(node, embeddings)
    await (index := node.knowledge.index).follow()
    await index.warm()
    shutil.rmtree(environment.blob_dir)
    assert len(index.opened) == 2
    assert await index.by_keywords([base.id], node.knowledge.search.keywords.of("广场"), 9) == [(document_id, 2)]
